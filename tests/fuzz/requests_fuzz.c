/* Well-formed requests of every API, among disconnections, waits, restarts and failing nodes. */
#include "broker/cluster/nodes.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/stage.h"

static void disturb_node(struct stage *stage, struct bytes *input)
{
    struct cluster *cluster = stage->broker->cluster;
    struct node *node = &cluster->nodes[take_below(input, (size_t)cluster->node_count)];
    struct election election = {cluster, &stage->arena};
    bool (*const changes[])(struct node *, struct election *) = {node_stop, node_crash, node_start};
    size_t choice = take_below(input, COUNT_OF(changes) + 2);
    if (choice < COUNT_OF(changes))
        changes[choice](node, &election);
    else if (node->is_up)
        (choice == COUNT_OF(changes) ? node_lag : node_catch_up)(node);
    stage_settle(stage);
}

static void restart(struct stage *stage, enum stop how)
{
    stage_stop(stage, how);
    stage->disk.is_full = false;
    if (!stage_start(stage))
        found("the broker did not start again: %s", stage->problem.text);
}

static void take_step(struct stage *stage, struct bytes *input)
{
    static const int64_t waits_ms[] = {1, 100, 3000, 30000, 61000, 600000, 700000000};
    uint8_t choice = take_byte(input);
    struct connection *connection = &stage->connections[choice % CONNECTION_COUNT];
    struct bytes piece;
    switch (choice / CONNECTION_COUNT % 16) {
    case 0:
        stage_advance(stage, waits_ms[take_below(input, COUNT_OF(waits_ms))]);
        break;
    case 1:
        stage_disconnect(connection);
        break;
    case 2:
        disturb_node(stage, input);
        break;
    case 3:
        if (choice % CONNECTION_COUNT < STOP_KINDS)
            restart(stage, choice % CONNECTION_COUNT);
        else
            stage->disk.is_full = !stage->disk.is_full;
        break;
    case 4 ... 9:
        piece = take_bytes(input, 1);
        stage_compose_any(connection, &piece);
        break;
    default:
        /* In a piece of its own, so that changing one request leaves the others as they are. */
        piece = take_bytes(input, take_below(input, 64));
        stage_compose_any(connection, &piece);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    uint8_t mode = take_byte(&input);
    struct stage *stage = stage_new((const char *[]){
        "memory", mode & 1 ? "true" : "false", "nodes", mode & 2 ? "3" : "1", "fast",
        mode & 4 ? "true" : "false", "fsync", mode & 8 ? "false" : "true", NULL});
    stage->checks_replies = true;
    if (mode & 16)
        stage_do_usual_work(&stage->connections[0]);
    while (input.size > 0)
        take_step(stage, &input);
    if (!stage->settings.memory)
        restart(stage, STOP_BY_KILL);
    stage_free(stage);
    return 0;
}
