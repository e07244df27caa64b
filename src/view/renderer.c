#include "view/renderer.h"

#include "view/batch.h"
#include "view/outline.h"

#include <stdatomic.h>

struct Renderer {
    Stamps *stamps;
    ARRAY(Batch) batches; /* kept from frame to frame for their memory */
    ARRAY(Ink) band_memory;
};

typedef struct {
    Renderer *renderer;
    World *world;
    const Stage *stage;
    const Camera *camera;
    Canvas *canvas;
    size_t batch_count;
    atomic_bool out_of_memory;
} Frame;

Renderer *renderer_create(void)
{
    Renderer *renderer = memory_zeroed(1, sizeof *renderer);
    if (renderer) {
        renderer->stamps = stamps_create();
    }
    if (renderer && !renderer->stamps) {
        renderer_destroy(renderer);
        return NULL;
    }
    return renderer;
}

void renderer_destroy(Renderer *renderer)
{
    if (renderer) {
        for (size_t i = 0; i < renderer->batches.count; i++) {
            batch_free(&renderer->batches.items[i]);
        }
        ARRAY_FREE(&renderer->batches);
        ARRAY_FREE(&renderer->band_memory);
        memory_free(renderer->stamps);
        memory_free(renderer);
    }
}

static bool plan_batches(Frame *frame)
{
    Renderer *renderer = frame->renderer;
    for (size_t i = 0; i < frame->world->groups.count; i++) {
        Group *group = frame->world->groups.items[i];
        for (size_t block = 0; block < store_blocks(&group->store); block += BATCH_BLOCKS) {
            if (frame->batch_count == renderer->batches.count &&
                !ARRAY_PUSH(&renderer->batches, (Batch){ 0 })) {
                return false;
            }
            Batch *batch = &renderer->batches.items[frame->batch_count++];
            batch->group = group;
            batch->first_block = block;
        }
    }
    return true;
}

static void fill_batch(void *context, size_t index, int worker)
{
    Frame *frame = context;
    if (!batch_fill(&frame->renderer->batches.items[index], frame->camera,
                    &frame->world->workers[worker])) {
        frame->out_of_memory = true;
    }
}

static void paint_band(void *context, size_t index, int worker)
{
    const Frame *frame = context;
    const Renderer *renderer = frame->renderer;
    Band band =
        band_at(renderer->band_memory.items + (size_t)worker * band_size(frame->canvas->width),
                frame->canvas, (int)index);
    band_clear(&band, frame->stage->background);
    for (size_t i = 0; i < frame->batch_count; i++) {
        const Batch *batch = &renderer->batches.items[i];
        const uint32_t *start = &batch->starts.items[index];
        discs_paint(renderer->stamps, &band, batch->splats.items + start[0], start[1] - start[0],
                    batch->group->look.blend == BLEND_ADD);
    }
    band_finish(&band, frame->canvas);
}

bool renderer_draw(Renderer *renderer, World *world, const Stage *stage, const Camera *camera,
                   Canvas *canvas, Error *error)
{
    Frame frame = { renderer, world, stage, camera, canvas, 0, false };
    if (!plan_batches(&frame) ||
        !ARRAY_RESERVE(&renderer->band_memory,
                       (size_t)pool_workers(world->pool) * band_size(canvas->width))) {
        return fail_memory(error);
    }
    pool_run(world->pool, frame.batch_count, fill_batch, &frame);
    Fault fault;
    world_take_fault(world, &fault);
    if (frame.out_of_memory || fault.happened) {
        return fail_memory(error);
    }
    pool_run(world->pool, (size_t)band_count(canvas->height), paint_band, &frame);
    outlines_draw(world, stage, camera, canvas);
    return true;
}
