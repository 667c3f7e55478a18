// The entry point of the script that runs in the browser.
import { follow, savedData } from './load.ts';
import { ReportPage } from './page.ts';

const page = new ReportPage();
const saved = document.getElementById('saved')?.textContent;

if (saved) {
  savedData(saved).then(
    (data) => page.showData(data),
    () => page.showHistoryFault('This file is damaged, or the browser is from before 2023.'),
  );
} else {
  follow(page);
}
