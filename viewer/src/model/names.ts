/** Splits a short name after its last "::". */
export function splitScope(name: string): [scope: string, leaf: string] {
  const cut = name.lastIndexOf("::");
  return cut < 0 ? ["", name] : [name.slice(0, cut + 2), name.slice(cut + 2)];
}

/** Whether a name holds all the words of `search`, in any letter case. */
export function nameMatcher(search: string): (name: string) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return (name) => {
    const lower = name.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}
