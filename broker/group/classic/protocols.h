/* The protocols that members offer, and the vote among them. */
#pragma once

#include "broker/group/classic/state.h"

/* Whether a member that offers these may be in the group. */
bool protocols_fit(const struct classic_group *classic, const struct join_group_request *request);
void protocols_set(struct classic_member *member, struct join_group_request_protocol_array offered);
/* Whether the member offers these in this order, with the same metadata. */
bool protocols_match(const struct classic_member *member,
                     struct join_group_request_protocol_array offered);
/* How many more bytes the member, which may be NULL, would need for these. */
int64_t protocols_growth(const struct classic_member *member,
                         struct join_group_request_protocol_array offered);
/* Its metadata for the group's protocol; null if it does not offer that. */
struct bytes protocols_metadata(const struct classic_member *member);
struct bytes protocols_offered_metadata(const struct classic_group *classic,
                                        struct join_group_request_protocol_array offered);
/* The vote. Lent until a member's protocols change. */
struct bytes protocols_select(struct classic_group *classic);
/* Whether the vote would still go to the group's protocol if the member offered these instead. */
bool protocols_keep_vote(struct classic_member *member,
                         struct join_group_request_protocol_array offered);
