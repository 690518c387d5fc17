#include <strings.h>

#include "broker/api/groups/common.h"

static struct bytes trim(struct bytes text)
{
    for (; text.size > 0 && (uint8_t)text.data[0] <= ' '; text.size--)
        text.data++;
    while (text.size > 0 && (uint8_t)text.data[text.size - 1] <= ' ')
        text.size--;
    return text;
}

/* Groups have few states and types, so a long filter is read only once for each. */
struct filter {
    struct bytes_array wanted;
    bool trims;
    struct verdict {
        const char *name;
        bool passes;
    } verdicts[16];
    size_t verdict_count;
};

static bool passes(struct filter *filter, const char *name)
{
    bool found = filter->wanted.count == 0;

    for (size_t i = 0; i < filter->verdict_count; i++) {
        if (filter->verdicts[i].name == name)
            return filter->verdicts[i].passes;
    }
    FOR_EACH (each, filter->wanted) {
        struct bytes text = filter->trims ? trim(*each) : *each;
        found |= text.size == strlen(name) && strncasecmp(text.data, name, text.size) == 0;
    }
    if (filter->verdict_count < COUNT_OF(filter->verdicts))
        filter->verdicts[filter->verdict_count++] = (struct verdict){name, found};
    return found;
}

enum reply handle_list_groups(struct call *call, const struct list_groups_request *request,
                              struct list_groups_response *response)
{
    struct filter states = {request->states_filter, .trims = true};
    struct filter types = {request->types_filter};

    FOR_EACH_GROUP (group, call->broker->groups) {
        enum kafka_error error = check_group_coordinator(call, group->id);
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
