#include "broker/control/finding_json.h"

#include "broker/control/group_json.h"
#include "protocol/codec/json.h"

static json_t *finding_to_json(const struct finding *finding)
{
    struct buffer evidence = {0};

    buffer_printf(&evidence, "%s", finding->evidence);
    return json_pack("{ss ss so so so ss sI sI sI}", "kind", finding->type->name, "severity",
                     finding->type->is_violation ? "violation" : "advice", "subject",
                     bytes_to_json(finding->subject), "client", bytes_to_json(finding->client),
                     "evidence", sentence_to_json(&evidence), "remedy", finding->type->remedy,
                     "count", (json_int_t)finding->count, "first_ms", (json_int_t)finding->first_ms,
                     "last_ms", (json_int_t)finding->last_ms);
}

json_t *findings_to_json(const struct findings *findings)
{
    json_t *list = json_array();

    FOR_EACH_FINDING (finding, findings)
        json_array_append_new(list, finding_to_json(finding));
    return list;
}
