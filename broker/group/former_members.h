/* The members that resets have removed. Kafka never loses a group under a live member, and some
 * clients take GROUP_ID_NOT_FOUND as fatal, so these are told UNKNOWN_MEMBER_ID, and join again. */
#pragma once

#include "broker/group/member.h"

/* NULL is empty. */
struct former_member;

/* Keeps the latest max.group.members of them. */
void former_members_add_all(struct former_member **all, const struct groups *groups);
bool former_members_include(struct former_member *all, struct bytes member_id);
void former_members_free(struct former_member **all);
