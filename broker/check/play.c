#include "broker/check/play.h"

#include <stdlib.h>

#include "broker/check/fixtures.h"
#include "broker/check/match.h"
#include "broker/check/shape.h"

constexpr int USUAL_WAITING_MS = 150;

static bool includes(const struct player *player, const struct step *step)
{
    return plan_includes(player->script_run->plan, player->script_run->run, step);
}

/* Steps through the `default` or `keep` statements for the API that come before the current step.
 */
static const struct step *next_rule(const struct player *player, const struct step *after,
                                    enum step_kind kind, const struct api_spec *api)
{
    const struct step *step = after != NULL ? after->next : player->script_run->steps;

    for (; step != NULL && step != player->step; step = step->next)
        if (step->kind == kind && step->api == api && includes(player, step))
            return step;
    return NULL;
}

/* A default whose variable has no value yet is left out. */
static json_t *collect_defaults(struct player *player, const struct api_spec *api)
{
    json_t *defaults = json_object();

    for (const struct step *rule = next_rule(player, NULL, STEP_DEFAULT, api); rule != NULL;
         rule = next_rule(player, rule, STEP_DEFAULT, api)) {
        for (const struct term *field = rule->fields->children; field != NULL;
             field = field->next) {
            if (!shape_knows(api->request, field->key != NULL ? field->key : "",
                             &player->problem)) {
                json_decref(defaults);
                return NULL;
            }
            json_object_set_new(defaults, field->key, value_of(field, &player->scope));
        }
    }
    return defaults;
}

static enum match_result match(const struct player *player, const struct term *pattern,
                               const struct scope *scope)
{
    const struct actor_reply *reply = &player->reply;

    return match_reply(pattern, reply->fields, reply->api->response, reply->version, scope);
}

static void apply_keeps(struct player *player)
{
    const struct api_spec *api = player->reply.api;
    struct problem ignored;
    struct scope scope = {player->scope.variables, player->scope.actor, &ignored};

    for (const struct step *rule = next_rule(player, NULL, STEP_KEEP, api); rule != NULL;
         rule = next_rule(player, rule, STEP_KEEP, api))
        match(player, rule->fields, &scope);
}

static enum arrival receive(struct player *player, int timeout_ms)
{
    json_decref(player->reply.fields);
    return actor_receive(visit_actor(player->visit, player->scope.actor), timeout_ms,
                         &player->reply);
}

static enum match_result meet_ending(struct player *player)
{
    const struct step *step = player->step;

    if (step->ending == ENDING_LATER || step->ending == ENDING_NOTHING)
        return MATCH_FOUND;
    enum arrival arrival = receive(player, player->visit->target->timeout_ms);
    if (step->ending == ENDING_CLOSED) {
        if (arrival == ARRIVAL_CLOSED)
            return MATCH_FOUND;
        problem_set(&player->problem, "expected the connection to close, %s",
                    arrival == ARRIVAL_NOT_YET ? "but it stayed open" : "got a reply");
        return MATCH_DIFFERS;
    }
    if (arrival != ARRIVAL_DONE)
        return MATCH_MISTAKE;
    enum match_result result = match(player, step->expected, &player->scope);
    apply_keeps(player);
    return result;
}

static bool send_request(struct player *player)
{
    const struct script_run *script_run = player->script_run;
    const struct step *step = player->step;
    struct actor_request request = {
        .api = step->api,
        .version = step->is_pinned ? step->versions.first
                                   : plan_version(script_run->plan, script_run->run, step->api),
        .defaults = collect_defaults(player, step->api),
        .has_no_reply = step->ending == ENDING_NOTHING,
    };

    request.fields = request.defaults != NULL ? value_of(step->fields, &player->scope) : NULL;
    bool sent =
        request.fields != NULL && actor_send(visit_actor(player->visit, step->actor), &request);
    json_decref(request.fields);
    json_decref(request.defaults);
    return sent;
}

static bool play_request(struct player *player)
{
    const struct step *step = player->step;
    int64_t started_ms = link_now_ms();
    enum match_result result;

    if (step->ending == ENDING_REPLY && actor_awaits_reply(visit_actor(player->visit, step->actor)))
        return problem_set(&player->problem, "%s has an earlier reply to read first", step->actor);
    do
        result = send_request(player) ? meet_ending(player) : MATCH_MISTAKE;
    while (result == MATCH_DIFFERS && step->retries && visit_may_retry(player->visit, started_ms));
    return result == MATCH_FOUND;
}

static bool play_receive(struct player *player)
{
    const struct step *step = player->step;

    if (step->ending == ENDING_REPLY &&
        !actor_awaits_reply(visit_actor(player->visit, step->actor)))
        return problem_set(&player->problem, "%s has no request that awaits a reply", step->actor);
    return meet_ending(player) == MATCH_FOUND;
}

/* Reads the next argument that has no key, if there is one, and steps past it. */
static bool take_number(struct player *player, const struct term **argument, int *number)
{
    if (*argument == NULL || (*argument)->key != NULL)
        return true;
    json_t *value = value_of(*argument, &player->scope);
    json_int_t wide = json_is_integer(value) ? json_integer_value(value) : -1;
    bool fits = wide >= 0 && wide <= INT32_MAX;

    if (value != NULL && !fits)
        problem_set(&player->problem, "expected a number, not %.*s",
                    BYTES_ARGS((*argument)->source));
    json_decref(value);
    *number = (int)wide;
    *argument = (*argument)->next;
    return fits;
}

static bool take_duration(struct player *player, int *ms)
{
    const struct term *argument = player->step->fields->children;

    return take_number(player, &argument, ms) &&
           ((argument == NULL && *ms >= 0) ||
            problem_set(&player->problem, "expected a number of milliseconds"));
}

static bool play_waiting(struct player *player)
{
    int ms = USUAL_WAITING_MS;

    if (!take_duration(player, &ms))
        return false;
    enum arrival arrival = receive(player, ms);
    if (arrival == ARRIVAL_DONE)
        problem_set(&player->problem, "expected no reply yet, got one");
    return arrival == ARRIVAL_NOT_YET;
}

static bool play_sleep(struct player *player)
{
    int ms = -1;

    if (!take_duration(player, &ms))
        return false;
    uv_sleep(ms);
    return true;
}

static bool play_raw(struct player *player)
{
    struct buffer bytes = {0};
    bool valid = true;

    for (const struct term *part = player->step->fields->children; valid && part != NULL;
         part = part->next) {
        json_t *value = value_of(part, &player->scope);
        valid = value != NULL && (value_append_text(value, &bytes) ||
                                  problem_set(&player->problem, "raw takes text or hex:"));
        json_decref(value);
    }
    valid = valid &&
            actor_send_bytes(visit_actor(player->visit, player->step->actor), buffer_bytes(&bytes));
    buffer_free(&bytes);
    return valid;
}

static bool play_topic(struct player *player)
{
    const struct term *name = player->step->fields->children;
    struct fixture_topic topic = {.partitions = 1, .replicas = 1};
    struct arena *arena = &player->visit->arena;

    if (name == NULL || name->key != NULL || name->kind != TERM_WORD ||
        name->text[term_name_length(name->text)] != '\0')
        return problem_set(&player->problem, "expected: topic NAME [PARTITIONS [REPLICAS]] ...");
    const struct term *argument = name->next;
    if (!take_number(player, &argument, &topic.partitions) ||
        !take_number(player, &argument, &topic.replicas))
        return false;
    struct term configs = {.kind = TERM_OBJECT, .text = "", .children = (struct term *)argument};
    topic.configs = value_of(&configs, &player->scope);
    topic.name = arena_printf(arena, "%s-%s", player->visit->prefix, name->text).data;
    bool created = topic.configs != NULL && fixtures_create_topic(player->visit, &topic);
    json_decref(topic.configs);
    value_set_variable(&player->scope, name->text, json_string(topic.name));
    value_set_variable(&player->scope, arena_printf(arena, "%s.id", name->text).data,
                       json_incref(json_object_get(player->visit->topic_ids, topic.name)));
    return created;
}

static bool play_set(struct player *player)
{
    json_t *values = value_of(player->step->fields, &player->scope);

    return json_object_update_new(player->scope.variables, values) == 0;
}

static bool play_step(struct player *player)
{
    const struct step *step = player->step;

    switch (step->kind) {
    case STEP_REQUEST:
        return play_request(player);
    case STEP_RECEIVE:
        return play_receive(player);
    case STEP_WAITING:
        return play_waiting(player);
    case STEP_DISCONNECT:
        actor_disconnect(visit_actor(player->visit, step->actor));
        return true;
    case STEP_RAW:
        return play_raw(player);
    case STEP_TOPIC:
        return play_topic(player);
    case STEP_SLEEP:
        return play_sleep(player);
    case STEP_SET:
        return play_set(player);
    case STEP_CHECK:
        return match_reply(step->fields, player->scope.variables, NULL, 0, &player->scope) ==
               MATCH_FOUND;
    default:
        return true;
    }
}

static void describe_failure(const struct player *player, struct buffer *out)
{
    const struct step *step = player->step;

    buffer_printf(out, "  %s:%d, at ", step->position.path, step->position.line);
    plan_describe(player->script_run->plan, player->script_run->run, out);
    buffer_printf(out, "\n  step:  ");
    buffer_append_printable(out, bytes_of(step->text));
    buffer_printf(out, "\n  fault: ");
    buffer_append_printable(out, bytes_of(player->problem.text));
    if (player->reply.fields != NULL) {
        buffer_printf(out, "\n  reply: ");
        value_print_fields(player->reply.fields, out);
    }
    buffer_printf(out, "\n");
}

static json_t *first_variables(const char *prefix)
{
    uv_timeval64_t now;

    uv_gettimeofday(&now);
    return json_pack("{s:s,s:I}", "prefix", prefix, "now",
                     (json_int_t)now.tv_sec * 1000 + now.tv_usec / 1000);
}

void player_begin(struct player *player, const struct target *target,
                  const struct script_run *script_run)
{
    *player = (struct player){.script_run = script_run};
    player->visit = visit_new(target, script_run->prefix, script_run->transcript, &player->problem);
    player->scope = (struct scope){first_variables(script_run->prefix), NULL, &player->problem};
}

bool player_play(struct player *player, const struct step *steps, struct buffer *failure)
{
    for (player->step = steps; player->step != NULL; player->step = player->step->next) {
        json_decref(player->reply.fields);
        player->reply.fields = NULL;
        player->scope.actor = player->step->actor;
        if (includes(player, player->step) && !play_step(player)) {
            describe_failure(player, failure);
            return false;
        }
    }
    return true;
}

enum arrival player_receive(struct player *player, const char *actor, int timeout_ms)
{
    player->scope.actor = actor;
    enum arrival arrival = receive(player, timeout_ms);
    if (arrival == ARRIVAL_DONE)
        apply_keeps(player);
    return arrival;
}

void player_end(struct player *player)
{
    fixtures_remove(player->visit);
    visit_free(player->visit);
    json_decref(player->reply.fields);
    json_decref(player->scope.variables);
}
