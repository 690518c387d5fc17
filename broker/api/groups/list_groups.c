#include "broker/api/handlers.h"

/* Groups have few states and types, so a long filter is read only once for each. */
struct filter {
    struct bytes_array wanted;
    bool trims;
    struct answer {
        const char *name;
        bool passes;
    } answers[16];
    size_t answer_count;
};

static bool passes(struct filter *filter, const char *name)
{
    bool found = filter->wanted.count == 0;

    for (size_t i = 0; i < filter->answer_count; i++) {
        if (filter->answers[i].name == name)
            return filter->answers[i].passes;
    }
    FOR_EACH (each, filter->wanted) {
        struct bytes text = filter->trims ? bytes_trim(*each) : *each;
        found |= bytes_equal_ignoring_case(text, bytes_of(name));
    }
    if (filter->answer_count < COUNT_OF(filter->answers))
        filter->answers[filter->answer_count++] = (struct answer){name, found};
    return found;
}

enum reply handle_list_groups(struct call *call, const struct list_groups_request *request,
                              struct list_groups_response *response)
{
    struct filter states = {request->states_filter, .trims = true};
    struct filter types = {request->types_filter};

    FOR_EACH_VISIBLE_GROUP (group, call) {
        enum kafka_error error = resolve_coordinated(call, ACL_DESCRIBE, ACL_GROUP, group->id);
        const struct group_summary summary = group_summarize(group);

        if (error == KAFKA_COORDINATOR_LOAD_IN_PROGRESS) {
            refuse_list_groups(call, request, response, error);
            break;
        }
        if (error == KAFKA_NONE && passes(&states, summary.state) &&
            passes(&types, group->type->name))
            *list_groups_response_group_add(call->exchange.arena, &response->groups) =
                (struct list_groups_response_group){group->id, summary.protocol_type,
                                                    bytes_of(summary.state),
                                                    bytes_of(group->type->name)};
    }
    return REPLY_NOW;
}

void refuse_list_groups(struct call *call, const struct list_groups_request *request,
                        struct list_groups_response *response, enum kafka_error error)
{
    response->error_code = error;
    response->groups.count = 0;
}
