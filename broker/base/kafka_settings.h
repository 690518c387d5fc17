/* What muster knows about the settings of Kafka's that have no row of its own. Each name may be
 * scoped to a listener. tests/kafka/test_settings.py holds these lists against Kafka's. */
#pragma once

#include "protocol/support/nearest.h"
#include "protocol/support/problem.h"

/* Whether Kafka, now or in the past, has a broker setting of this name. */
bool kafka_has_setting(const char *name);
/* Whether clients may change it while the broker runs. */
bool kafka_setting_is_dynamic(const char *name);
/* Offers Kafka's names to a search for the nearest. */
void kafka_offer_settings(struct nearest *nearest);

/* False if clients would see something on Kafka, because of this value, that muster does not do. */
[[nodiscard]] bool kafka_setting_check(const char *name, const char *value,
                                       struct problem *problem);
