const counts = new Map();
for (let n = 0; n < 2000000; n++) {
  const word = ((n * n) % 99991).toString(36).replace(/[aeiou]/g, "");
  counts.set(word, (counts.get(word) ?? 0) + 1);
}
setTimeout(() => console.log(counts.size), 1);
