-- The name of the challenger whose budget a call counts against. It is null for the calls of `analyst`.
ALTER TABLE model_calls ADD COLUMN challenger TEXT;
