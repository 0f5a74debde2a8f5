/* The labelled shapes among a snapshot's rows. */
#ifndef SHAPES_LABELLED_H
#define SHAPES_LABELLED_H

#include "shapes/shape.h"

/* Adds the shapes of a snapshot's parsed rows, and each row's label as a text. `owner` gives their object and tick. */
void labelled_shapes_add(shape_list *list, const cJSON *rows, const shape *owner);

#endif
