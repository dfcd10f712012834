// The codes of the command line and files on disk.
export const commandCodes = {
  usage: "The command or function was called in a way that it cannot use.",
  "file-error": "A file could not be read or written.",
  "internal-error": "A fault in Ruling itself. Please report it.",
};
