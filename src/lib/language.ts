/** Recognises the usual names for Chinese. The `language` setting is free text, because the model reads it too. */
export const isChinese = (language: string): boolean =>
  /^(?:zh|cn)(?:$|[-_ ])|chinese|中文|[汉漢][语語]/i.test(language);
