// An editor ends its lines with \n, so a file that has \r\n or a byte order mark gets those back.

export const asPlain = (text: string) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

export const asSavedIn = (file: string, plain: string) =>
  (file.startsWith("\uFEFF") ? "\uFEFF" : "") + (file.includes("\r\n") ? plain.replaceAll("\n", "\r\n") : plain);
