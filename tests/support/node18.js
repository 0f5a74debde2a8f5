// Array methods that the dashboard may use, as browsers have them, and that Debian 12's Node.js 18 lacks.
const inPlace = {
  toReversed: (copy) => copy.reverse(),
  toSorted: (copy, compare) => copy.sort(compare),
  toSpliced: (copy, ...args) => copy.splice(...args),
  with: (copy, index, value) => copy.splice(index, 1, value),
};

for (const [name, change] of Object.entries(inPlace)) {
  if (name in Array.prototype) continue;
  Object.defineProperty(Array.prototype, name, {
    value(...args) {
      const copy = [...this];
      change(copy, ...args);
      return copy;
    },
  });
}
