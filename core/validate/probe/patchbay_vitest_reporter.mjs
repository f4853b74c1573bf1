// Vitest loads a reporter with a module system of its own, so `patchbay_vitest.cjs` hands the class over in a global.
export default globalThis[Symbol.for('patchbay.vitest')];
