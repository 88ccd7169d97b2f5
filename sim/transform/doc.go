// Package transform places entities in 2D and 3D hierarchies.
//
// A game writes each entity's local transform and parent. Propagation derives
// the global transforms: a global is the parent's global times the entity's own
// matrix. [Space2] and [Space3] hold the columns and recompute only what
// changed. Results never depend on the processor or on the number of threads.
//
// Blending transforms for drawing belongs to package view.
package transform
