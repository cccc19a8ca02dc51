/**
 * Begins the name of a network that Millrace runs for itself. No user's name can begin with it, and it sorts after
 * all of theirs. Such a network is not listed, sampled or announced.
 */
export const MANAGED = '~';

export const isManaged = (name: string): boolean => name.startsWith(MANAGED);
