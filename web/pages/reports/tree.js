// Folds a report's flat list of nodes.

/**
 * The indices of the nodes that no folded ancestor hides.
 * @param {{ depth: number }[]} nodes in pre-order
 * @param {number[]} folded indices
 */
export function visibleNodes(nodes, folded) {
  const visible = [];
  let hiddenBelow = Infinity;
  for (const [index, { depth }] of nodes.entries()) {
    if (depth > hiddenBelow) continue;
    visible.push(index);
    hiddenBelow = folded.includes(index) ? depth : Infinity;
  }
  return visible;
}
