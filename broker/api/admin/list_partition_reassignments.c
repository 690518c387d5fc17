#include "broker/api/handlers.h"

/* Replicas never move, so no reassignment is ever under way. */
enum reply
handle_list_partition_reassignments(struct call *call,
                                    const struct list_partition_reassignments_request *request,
                                    struct list_partition_reassignments_response *response)
{
    response->error_message = NULL_BYTES;
    return REPLY_NOW;
}

void refuse_list_partition_reassignments(struct call *call,
                                         const struct list_partition_reassignments_request *request,
                                         struct list_partition_reassignments_response *response,
                                         enum kafka_error error)
{
    response->error_code = error;
    response->error_message = NULL_BYTES;
}
