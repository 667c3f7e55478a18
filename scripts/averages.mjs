import { EMA } from '../node_modules/technicalindicators/lib/moving_averages/EMA.js';
import { WEMA } from '../node_modules/technicalindicators/lib/moving_averages/WEMA.js';

export default { EMA, WEMA };
