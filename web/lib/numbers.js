// Arithmetic that the language lacks.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high wins over `low`
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
