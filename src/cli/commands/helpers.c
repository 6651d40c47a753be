/* What the copies of this program do that the engines start to help them. */
#include "cli/commands.h"

#include "engine/setup/setup.h"

bool command_time_plans(invocation *run, failure *why) {
    (void)run;
    return engine_time_plans_for_parent(why);
}

bool command_build(invocation *run, failure *why) {
    (void)run;
    return engine_build_for_parent(why);
}
