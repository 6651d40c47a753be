/* All the shapes that a pass could have, for one length of its axis. */
#pragma once

#include "engine/plan/cost.h"

typedef void shape_visitor(void *context, pass_shape shape);

/* Visits the shapes that fit the setting and are worth pricing. */
void shapes_visit(const cost_setting *setting, pass_kind kind, uint32_t length,
                  shape_visitor *visit, void *context);
