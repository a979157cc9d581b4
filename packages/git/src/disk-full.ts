/** Whether a message of Node's, of the system's or of git's own says that the disk is full. */
export const saysDiskIsFull = (message: string): boolean => /ENOSPC|No space left|Out of diskspace/i.test(message);
