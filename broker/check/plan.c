#include "broker/check/plan.h"

#include "broker/check/match.h"
#include "broker/check/shape.h"
#include "protocol/codec/catalog.h"

constexpr int VERSION_LIMIT = 32;

static uint32_t bits_of(struct versions versions)
{
    uint32_t bits = 0;

    for (int version = 0; version < VERSION_LIMIT; version++)
        bits |= (uint32_t)versions_include(versions, version) << version;
    return bits;
}

static bool use_api(struct plan *plan, const struct target *target, const struct api_spec *api,
                    struct problem *reason)
{
    plan->versions[api->key] = bits_of(target_versions(target, api));
    return target_serves(target, api) ||
           problem_set(reason, "the broker does not advertise %s", api->name);
}

/* A version that the codec does not know is sent on purpose, to see it refused. */
static bool can_pin(const struct step *step, const struct target *target, struct problem *reason)
{
    int version = step->versions.first;

    return (target_serves(target, step->api) &&
            (versions_include(target_versions(target, step->api), version) ||
             !versions_include(step->api->versions, version))) ||
           problem_set(reason, "the broker does not advertise %s v%d", step->api->name, version);
}

static bool has_needs(const struct step *step, const struct target *target, struct problem *reason)
{
    json_t *variables = json_object();
    struct scope scope = {.variables = variables, .problem = reason};
    bool has = match_reply(step->fields, target->facts, NULL, 0, &scope) == MATCH_FOUND;

    json_decref(variables);
    return has || problem_set(reason, "it %s", step->text);
}

static bool admit_step(struct plan *plan, const struct step *step, const struct target *target,
                       struct problem *reason)
{
    if (step->kind == STEP_NEEDS)
        return has_needs(step, target, reason);
    for (const struct condition *when = step->condition; when != NULL; when = when->outer)
        if (step->kind != STEP_DEFAULT && step->kind != STEP_KEEP &&
            !use_api(plan, target, when->api, reason))
            return false;
    if (step->kind != STEP_REQUEST)
        return true;
    return step->is_pinned ? can_pin(step, target, reason)
                           : use_api(plan, target, step->api, reason);
}

static bool is_overruled(const struct step *step)
{
    for (const struct step *later = step->next; later != NULL; later = later->next)
        if (later->kind == STEP_VERSIONS && later->api == step->api)
            return true;
    return false;
}

static bool narrow(struct plan *plan, const struct step *step, struct problem *reason)
{
    bool is_plain_request =
        step->kind == STEP_REQUEST && !step->is_pinned && step->condition == NULL;

    if ((step->kind != STEP_VERSIONS && !is_plain_request) || plan->versions[step->api->key] == 0)
        return true;
    uint32_t *bits = &plan->versions[step->api->key];
    if (step->kind == STEP_VERSIONS && !is_overruled(step))
        *bits &= bits_of(step->versions);
    for (int version = 0; is_plain_request && version < VERSION_LIMIT; version++)
        if ((*bits >> version & 1) != 0 && !shape_fits(step->api->request, version, step->fields))
            *bits &= ~(1U << version);
    return *bits != 0 || problem_set(reason, "no version of %s that is advertised suits line %d",
                                     step->api->name, step->position.line);
}

bool plan_make(struct plan *plan, const struct step *steps, const struct target *target,
               struct problem *reason)
{
    *plan = (struct plan){.run_count = 1};
    for (const struct step *step = steps; step != NULL; step = step->next)
        if (!admit_step(plan, step, target, reason))
            return false;
    for (const struct step *step = steps; step != NULL; step = step->next)
        if (!narrow(plan, step, reason))
            return false;
    for (int key = 0; key < API_KEY_LIMIT; key++)
        plan->run_count = MAX(plan->run_count, __builtin_popcount(plan->versions[key]));
    return true;
}

int plan_version(const struct plan *plan, int run, const struct api_spec *api)
{
    int chosen = -1;

    for (int version = VERSION_LIMIT - 1; version >= 0 && run >= 0; version--) {
        if ((plan->versions[api->key] >> version & 1) != 0) {
            chosen = version;
            run--;
        }
    }
    return chosen;
}

bool plan_includes(const struct plan *plan, int run, const struct step *step)
{
    for (const struct condition *when = step->condition; when != NULL; when = when->outer)
        if (!versions_include(when->versions, plan_version(plan, run, when->api)))
            return false;
    return true;
}

void plan_describe(const struct plan *plan, int run, struct buffer *out)
{
    const char *separator = "";

    for (const struct api_spec *const *api = api_catalog; *api != NULL; api++) {
        if (plan->versions[(*api)->key] != 0) {
            buffer_printf(out, "%s%s v%d", separator, (*api)->name, plan_version(plan, run, *api));
            separator = ", ";
        }
    }
    buffer_printf(out, "%s", *separator == '\0' ? "the versions that it names" : "");
}
