/* All of a broker's sessions together. */
#pragma once

#include "broker/api/broker.h"

constexpr int EVERY_NODE = -1;

struct sessions *sessions_new(struct broker *broker);
/* Every session must be closed, and every parked exchange finished. */
void sessions_free(struct sessions *sessions);

size_t sessions_count(const struct sessions *sessions);
/* Runs and notifies the sessions that can go on. Returns whether there were any. */
bool sessions_resume(struct sessions *sessions);
/* Makes the node's sessions end, with nothing more sent, when they are next resumed. */
void sessions_drop(struct sessions *sessions, int32_t node_id);
/* The same, once they have sent the replies that are on their way. */
void sessions_wind_down(struct sessions *sessions, int32_t node_id);
/* Brings sessions in line with the fault rules that silence clients, after those changed. */
void sessions_review_silence(struct sessions *sessions);
