#include "tests/kafka/compare/sequence.h"

#include <stdlib.h>

#include "broker/check/match.h"
#include "broker/check/play.h"
#include "broker/check/shape.h"
#include "protocol/messages.h"
#include "tests/kafka/compare/moves.h"
#include "tests/kafka/compare/normal_form.h"
#include "tests/kafka/compare/parting.h"

enum {
    REPLIES_PER_SEQUENCE = 40,
    MOST_MOVES = 120,
    /* muster answers within a turn of its loop, and a new connection takes two more. */
    MUSTER_TURNS = 3,
};

static const char *const actors[] = {"a", "b", "c", "d"};

struct duel {
    struct sequence *sequence;
    struct player players[SIDE_COUNT];
    json_t *labels[SIDE_COUNT];
    json_t *description; /* Of muster's KIP-848 group, after the latest change. */
    enum sequence_end end;
    bool was_refused;     /* The latest request got an error, or no answer yet. */
    bool several_left;    /* It was a LeaveGroup for more than one member. */
    bool leader_may_vary; /* A member has left since the last generation began. */
};

static bool is_waiting(struct duel *duel, const char *actor)
{
    return actor_awaits_reply(visit_actor(duel->players[MUSTER].visit, actor));
}

static bool has_text(json_t *reply, const char *key, const char *text)
{
    const char *actual = json_string_value(shape_first(reply, key));

    return actual != NULL && strcmp(actual, text) == 0;
}

static void tell(struct duel *duel, const char *actor, const char *who, const json_t *reply,
                 enum arrival arrival)
{
    struct buffer *story = &duel->sequence->story;

    buffer_printf(story, "    # %s to %s: ", who, actor);
    if (arrival == ARRIVAL_DONE)
        value_print_fields(reply, story);
    else
        buffer_printf(story, "%s", arrival == ARRIVAL_NOT_YET ? "no reply" : "disconnects");
    buffer_printf(story, "\n");
}

/* Names the innermost field that holds the first difference. */
static void tell_difference(struct buffer *story, const char *key, json_t *ours, json_t *theirs)
{
    const char *inner_key;
    json_t *inner;

    for (size_t i = 0; i < MIN(json_array_size(ours), json_array_size(theirs)); i++) {
        if (!json_equal(json_array_get(ours, i), json_array_get(theirs, i))) {
            tell_difference(story, key, json_array_get(ours, i), json_array_get(theirs, i));
            return;
        }
    }
    json_object_foreach (ours, inner_key, inner) {
        json_t *other = json_object_get(theirs, inner_key);
        if (other != NULL && !json_equal(inner, other)) {
            tell_difference(story, inner_key, inner, other);
            return;
        }
    }
    buffer_printf(story, "    # DIFFERENT %s: ", key);
    value_print(ours, story);
    buffer_printf(story, " on muster, ");
    value_print(theirs, story);
    buffer_printf(story, " on Kafka\n");
}

/* Kafka never answers a parked request that is displaced, or a parked sync whose member is removed.
 * muster does, on purpose. */
static bool is_one_that_kafka_forgets(const struct duel *duel, const struct actor_reply *reply)
{
    bool may_be_removed =
        has_text(reply->fields, "error_code", "UNKNOWN_MEMBER_ID") ||
        (duel->several_left && has_text(reply->fields, "error_code", "REBALANCE_IN_PROGRESS"));

    return has_text(reply->fields, "error_code", "NOT_COORDINATOR") ||
           (reply->api == &sync_group_api && may_be_removed);
}

static void judge(struct duel *duel, const char *actor, const enum arrival *arrivals)
{
    const struct actor_reply *reply = &duel->players[MUSTER].reply;
    json_t *forms[SIDE_COUNT] = {NULL};

    for (int side = 0; side < SIDE_COUNT; side++)
        if (arrivals[side] == ARRIVAL_DONE)
            forms[side] = normal_form(&duel->players[side].reply, duel->players[side].visit,
                                      duel->labels[side]);
    bool agree = arrivals[MUSTER] == arrivals[KAFKA] && arrivals[MUSTER] != ARRIVAL_GARBLED &&
                 (forms[MUSTER] == NULL || json_equal(forms[MUSTER], forms[KAFKA]));
    json_t *leader = json_object_get(forms[MUSTER], "leader");
    json_t *other_leader = json_object_get(forms[KAFKA], "leader");

    duel->sequence->replies_compared++;
    tell(duel, actor, agree ? "both" : "muster", forms[MUSTER], arrivals[MUSTER]);
    if (!agree) {
        tell(duel, actor, "Kafka ", forms[KAFKA], arrivals[KAFKA]);
        if (forms[MUSTER] != NULL && forms[KAFKA] != NULL)
            tell_difference(&duel->sequence->story, "reply", forms[MUSTER], forms[KAFKA]);
        bool by_chance = duel->leader_may_vary && json_string_length(leader) > 0 &&
                         json_string_length(other_leader) > 0 && !json_equal(leader, other_leader);
        duel->end = by_chance ? SEQUENCE_PARTS_BY_CHANCE : SEQUENCE_DIFFERS;
    }
    duel->leader_may_vary |= reply->api == &leave_group_api;
    json_decref(forms[MUSTER]);
    json_decref(forms[KAFKA]);
}

static void compare_reply(struct duel *duel, const char *actor, bool was_parked, int patience_ms)
{
    struct player *muster = &duel->players[MUSTER];
    struct player *kafka = &duel->players[KAFKA];
    enum arrival arrivals[SIDE_COUNT] = {player_receive(muster, actor, patience_ms)};
    bool may_be_forgotten = was_parked && arrivals[MUSTER] == ARRIVAL_DONE &&
                            is_one_that_kafka_forgets(duel, &muster->reply);
    int timeout_ms = may_be_forgotten                      ? duel->sequence->settle_ms
                     : arrivals[MUSTER] != ARRIVAL_NOT_YET ? kafka->visit->target->timeout_ms
                     : was_parked                          ? 0
                                                           : duel->sequence->settle_ms;

    arrivals[KAFKA] = player_receive(kafka, actor, timeout_ms);
    if (!was_parked) {
        json_t *errors = match_list_errors(muster->reply.fields);
        duel->was_refused = arrivals[MUSTER] != ARRIVAL_DONE || json_array_size(errors) > 0;
        duel->several_left = muster->reply.api == &leave_group_api &&
                             json_array_size(json_object_get(muster->reply.fields, "members")) > 1;
        json_decref(errors);
    }
    if (may_be_forgotten && arrivals[KAFKA] == ARRIVAL_NOT_YET)
        actor_disconnect(visit_actor(kafka->visit, actor));
    else if (arrivals[MUSTER] != ARRIVAL_NOT_YET || arrivals[KAFKA] != ARRIVAL_NOT_YET)
        judge(duel, actor, arrivals);
}

static void let_muster_finish(struct duel *duel)
{
    for (int turn = 0; turn < MUSTER_TURNS; turn++)
        visit_ask(duel->players[MUSTER].visit, 0, &metadata_api, json_pack("{s:[]}", "topics"));
}

/* Kafka writes a transaction's markers after it has answered. */
static void let_transactions_end(struct visit *visit)
{
    json_t *ids = json_copy(visit->transactional_ids);
    int64_t started_ms = link_now_ms();
    const char *id;
    json_t *value;

    json_object_foreach (ids, id, value) {
        const char *state;
        do
            state = json_string_value(
                shape_first(visit_ask(visit, 0, &describe_transactions_api,
                                      json_pack("{s:s}", "transactional_ids", id)),
                            "transaction_state"));
        while (state != NULL && strncmp(state, "Prepare", strlen("Prepare")) == 0 &&
               visit_may_retry(visit, started_ms));
    }
    json_decref(ids);
}

static json_t *describe_group(struct duel *duel, int side)
{
    struct player *player = &duel->players[side];
    json_t *group = json_object_get(player->scope.variables, "group");
    struct actor_reply reply = {&consumer_group_describe_api, 0,
                                visit_ask(player->visit, 0, &consumer_group_describe_api,
                                          json_pack("{s:O}", "group_ids", group))};

    return normal_form(&reply, player->visit, duel->labels[side]);
}

static void look_for_parting(struct duel *duel, const struct step *step)
{
    json_t *ours = describe_group(duel, MUSTER);
    json_t *theirs = describe_group(duel, KAFKA);

    /* The reply that has just been judged may already show the choice. */
    if (parts_by_chance(ours, theirs))
        duel->end = SEQUENCE_PARTS_BY_CHANCE;
    else if (duel->end == SEQUENCE_AGREES &&
             (downgraded_midway(duel->description, ours) ||
              (step->api == &join_group_api && is_empty_consumer_group(ours))))
        duel->end = SEQUENCE_PARTS_ON_PURPOSE;
    json_decref(duel->description);
    duel->description = ours;
    json_decref(theirs);
}

static void compare_replies(struct duel *duel, const struct step *step)
{
    bool may_park = step->api == &join_group_api || step->api == &sync_group_api;

    if (may_park)
        let_muster_finish(duel);
    compare_reply(duel, step->actor, false, may_park ? 0 : duel->sequence->targets->timeout_ms);
    bool has_finished = may_park;
    for (size_t i = 0; i < COUNT_OF(actors) && duel->end == SEQUENCE_AGREES; i++) {
        if (strcmp(actors[i], step->actor) == 0 || !is_waiting(duel, actors[i]))
            continue;
        if (!has_finished)
            let_muster_finish(duel);
        has_finished = true;
        compare_reply(duel, actors[i], true, 0);
    }
    if (step->api == &end_txn_api || step->api == &init_producer_id_api)
        for (int side = 0; side < SIDE_COUNT; side++)
            let_transactions_end(duel->players[side].visit);
    bool may_assign =
        may_park || step->api == &consumer_group_heartbeat_api || step->api == &leave_group_api;
    if (may_assign && json_object_get(duel->players[MUSTER].scope.variables, "assigns") != NULL)
        look_for_parting(duel, step);
}

static void play_on_both(struct duel *duel, const struct step *steps)
{
    for (int side = 0; side < SIDE_COUNT && duel->end == SEQUENCE_AGREES; side++)
        if (!player_play(&duel->players[side], steps, &duel->sequence->story))
            duel->end = SEQUENCE_DIFFERS;
}

static void tell_step(struct duel *duel, const struct step *step)
{
    const char *fields = step->text;

    if (step->kind == STEP_REQUEST) {
        step_take_word(&fields);
        step_take_word(&fields);
        buffer_printf(&duel->sequence->story, "  %s: %s@%d", step->actor, step->api->name,
                      step->versions.first);
    }
    buffer_printf(&duel->sequence->story, "  %s\n", fields);
}

static bool passes_guard(struct duel *duel, const struct step *step)
{
    return step->kind != STEP_CHECK ||
           match_reply(step->fields, duel->players[MUSTER].scope.variables, NULL, 0,
                       &duel->players[MUSTER].scope) == MATCH_FOUND;
}

static void play_move(struct duel *duel, struct random *random, struct arena *arena)
{
    struct sequence *sequence = duel->sequence;
    const char *actor = actors[random_below(random, COUNT_OF(actors))];
    struct problem problem;

    if (is_waiting(duel, actor))
        return;
    const struct step *step =
        moves_draw(sequence->moves, actor, &sequence->targets[MUSTER], random, arena, &problem);
    if (step == NULL) {
        buffer_printf(&sequence->story, "  %s\n", problem.text);
        duel->end = SEQUENCE_DIFFERS;
    }
    duel->was_refused = step != NULL && !passes_guard(duel, step);
    step = step != NULL && step->kind == STEP_CHECK ? step->next : step;
    for (; step != NULL && duel->end == SEQUENCE_AGREES && !duel->was_refused; step = step->next) {
        struct step alone = *step;
        alone.next = NULL;
        tell_step(duel, step);
        play_on_both(duel, &alone);
        if (step->kind == STEP_REQUEST && duel->end == SEQUENCE_AGREES)
            compare_replies(duel, step);
    }
}

static void label_producers(const json_t *variables, json_t *labels)
{
    for (size_t i = 0; i < COUNT_OF(actors); i++) {
        char *name = xasprintf("%s.producer", actors[i]);
        producer_label(labels, json_integer_value(json_object_get(variables, name)));
        free(name);
    }
}

enum sequence_end sequence_play(struct sequence *sequence)
{
    struct script_run script_run = {sequence->opening, sequence->plan, 0, sequence->prefix};
    struct duel duel = {.sequence = sequence, .labels = {json_object(), json_object()}};
    struct random random = {sequence->seed};
    struct arena arena = {0};

    for (int side = 0; side < SIDE_COUNT; side++) {
        player_begin(&duel.players[side], &sequence->targets[side], &script_run);
        json_object_update(duel.players[side].scope.variables, sequence->variables);
    }
    play_on_both(&duel, sequence->opening);
    for (int side = 0; side < SIDE_COUNT; side++)
        label_producers(duel.players[side].scope.variables, duel.labels[side]);
    for (int move = 0; move < MOST_MOVES && sequence->replies_compared < REPLIES_PER_SEQUENCE &&
                       duel.end == SEQUENCE_AGREES;
         move++)
        play_move(&duel, &random, &arena);
    for (int side = 0; side < SIDE_COUNT; side++) {
        player_end(&duel.players[side]);
        json_decref(duel.labels[side]);
    }
    json_decref(duel.description);
    arena_free(&arena);
    return duel.end;
}
