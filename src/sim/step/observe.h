/* Other particles, as a force or a condition sees them: at the same instant as its own.
 *
 * A group that such a rule reads is observed. It is staged, and its blocks keep where each stage
 * left them. A reader with the same integrator takes the state of its own stage, so the two move as
 * one system. Any other reader takes a point of the trajectory, as far as that is known by then. */
#pragma once

#include "sim/events/trajectory.h"
#include "sim/rule.h"
#include "sim/step/program.h"

struct History {
    Waypoints stages[MAX_MOTION_STAGES + 1]; /* at the start of each, then at the motion's end */
    Waypoints updated;                       /* after `update` */
    LaneMask live;
    bool has_moved;
};

/* Whether the field changes with the motion. */
bool field_is_observed(Field field);

/* Marks the groups that are observed in this step, and the sets that move as one under the adaptive
 * integrator. All must be prepared, and those that must be staged for other reasons marked so. */
void observe_plan(Group *const *groups, size_t count);
/* Puts a staged adaptive group into one set with another, if that is one too. */
void observe_join_sets(Group *reader, Group *source);

/* For a block of an observed group, once it is opened and after each of its phases. */
void observe_start(Block *block);
void observe_phase(Block *block, Phase phase);

/* Whether, in mid-step, the store may have the particle at the step's end already. */
bool observe_is_ahead(const Group *source, size_t slot);

/* `phase` is the reader's. Without one, the particle is as the store has it. One that is not
 * observed coasts from there, forward or back. */
double observe_field(const Observation *observation, const Group *reader, int phase, double time);
Lanes observe_lanes(const Observation *observation, Block *reader);

/* Finds the particles that a rule reads, and gives its tables their present values. */
void observe_prepare(Rule *rule, const Group *reader);
/* Gives the tables of a group's rules their values for one instant. */
void observe_fill_tables(const Group *reader, int phase, double time);
