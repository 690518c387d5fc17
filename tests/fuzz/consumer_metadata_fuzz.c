/* Arbitrary subscriptions and assignments in a classic group of type "consumer", which is then
 * described, converted to the newer protocol and converted back. */
#include "protocol/messages.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/stage.h"

static void join(struct connection *member, struct bytes metadata)
{
    struct join_group_request_protocol protocol = {BYTES("range"), metadata};
    const struct join_group_request request = {.group_id = BYTES("a"),
                                               .session_timeout_ms = 60000,
                                               .rebalance_timeout_ms = 60000,
                                               .member_id = member->memories.member_id,
                                               .protocol_type = BYTES("consumer"),
                                               .protocols = {&protocol, 1}};
    stage_request(member, &join_group_api, 3, &request);
}

static void assign(struct connection *members, struct bytes *input)
{
    struct sync_group_request_assignment assignments[2];
    for (size_t i = 0; i < COUNT_OF(assignments); i++) {
        assignments[i] = (struct sync_group_request_assignment){members[i].memories.member_id,
                                                                take_piece(input)};
    }
    for (size_t i = 0; i < COUNT_OF(assignments); i++) {
        const struct sync_group_request request = {.group_id = BYTES("a"),
                                                   .generation_id = members[i].memories.generation,
                                                   .member_id = members[i].memories.member_id,
                                                   .assignments = {assignments, 2}};
        stage_request(&members[i], &sync_group_api, 3, &request);
    }
}

static void rebalance(struct connection *members, struct bytes *input)
{
    const struct api_spec *const apis[] = {&offset_commit_api, &describe_groups_api,
                                           &consumer_group_describe_api, &offset_delete_api};
    join(&members[1], take_piece(input));
    join(&members[0], take_piece(input));
    assign(members, input);
    for (size_t i = 0; i < COUNT_OF(apis); i++)
        stage_compose(&members[0], apis[i], &(struct bytes){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    struct stage *stage = stage_new((const char *[]){"memory", "true", NULL});
    struct connection *members = stage->connections;
    stage->checks_replies = true;
    join(&members[0], take_piece(&input));
    rebalance(members, &input);

    members[2].memories.member_id = BYTES("modern");
    stage_compose(&members[2], &consumer_group_heartbeat_api, &(struct bytes){0});
    rebalance(members, &input);
    members[2].memories.generation = -1;
    stage_compose(&members[2], &consumer_group_heartbeat_api, &(struct bytes){0});
    rebalance(members, &input);
    stage_advance(stage, 61000);
    stage_free(stage);
    return 0;
}
