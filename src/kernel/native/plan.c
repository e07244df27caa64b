#include "kernel/native/plan.h"

/* Calls go as early as they can, so that there are few legs. */
static void place_calls(Translation *work)
{
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        Value *value = &work->values[node];
        for (int i = 0; is_work(work, node) && i < 3; i++) {
            value->leg = size_max(value->leg, work->values[node_at(work, node)->operands[i]].leg);
        }
        value->leg += is_call(work, node);
        work->last_leg = size_max(work->last_leg, value->leg);
    }
}

/* Other values go as late as they can, so that few must be kept from leg to leg. */
static void need(Translation *work, Node node, size_t leg)
{
    Value *value = &work->values[node];
    if (!is_call(work, node)) {
        value->leg = value->is_needed ? size_min(value->leg, leg) : leg;
    }
    value->is_needed = true;
}

static void use(Translation *work, Node node, size_t leg, bool by_call)
{
    Value *value = &work->values[node];
    value->crosses |= by_call || value->leg != leg;
    value->uses += !by_call && value->leg == leg;
}

/* The masks, and then the stored values. */
static Node root(const Translation *work, size_t index)
{
    return index < NATIVE_MASKS ? work->masks[index] : work->stores[index - NATIVE_MASKS].value;
}

/* Operands go straight before their first user. */
static void list_on_demand(Translation *work, Node node, size_t *count)
{
    if (work->values[node].is_listed) {
        return;
    }
    work->values[node].is_listed = true;
    for (int i = 0; is_work(work, node) && i < 3; i++) {
        list_on_demand(work, node_at(work, node)->operands[i], count);
    }
    work->orders[1][(*count)++] = node;
}

void native_plan(Translation *work)
{
    size_t root_count = NATIVE_MASKS + work->store_count;
    place_calls(work);
    for (size_t i = 0; i < root_count; i++) {
        need(work, root(work, i), work->last_leg);
    }
    for (Node node = (Node)work->ir->nodes.count; node-- > 0;) {
        for (int i = 0; work->values[node].is_needed && is_work(work, node) && i < 3; i++) {
            need(work, node_at(work, node)->operands[i],
                 work->values[node].leg - is_call(work, node));
        }
    }
    for (size_t i = 0, listed = 0; i < root_count; i++) {
        list_on_demand(work, root(work, i), &listed);
        use(work, root(work, i), work->last_leg, false);
    }
    for (Node node = 0; node < work->ir->nodes.count; node++) {
        const IrNode *described = node_at(work, node);
        for (int i = 0; work->values[node].is_needed && is_work(work, node) && i < 3; i++) {
            use(work, described->operands[i], work->values[node].leg, is_call(work, node));
        }
        if (work->values[node].is_needed) {
            work->orders[0][work->needed_count++] = node;
        }
        work->values[node].at =
            (Location){ described->kind == NODE_INPUT ? IN_COLUMN : IN_POOL, described->place };
    }
}
