/* Sends requests that are given as text, one at a time. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol/codec/catalog.h"
#include "protocol/codec/json.h"
#include "tests/bench/load/load.h"

/* Standard input holds [API, version, [request...]], with requests as the codec's JSON. */
void work_replay(struct load *load)
{
    json_t *input = json_loadf(stdin, JSON_ALLOW_NUL, NULL);
    const char *name;
    int version;
    json_t *requests;

    if (json_unpack(input, "[sio]", &name, &version, &requests) != 0)
        fail("replay reads [API, version, requests]");
    const struct api_spec *api = catalog_find_name(bytes_of(name));
    if (api == NULL)
        fail("there is no API named %s", name);
    load->versions[api->key] = (int16_t)version;

    json_t *replies = json_array();
    struct span span = span_begin(load);
    for (size_t i = 0; i < json_array_size(requests); i++) {
        struct problem problem;
        void *request =
            message_from_json(api->request, json_array_get(requests, i), &load->lasting, &problem);
        if (request == NULL)
            fail("%s", problem.text);
        const void *response = link_call(load->main, api, request);
        if (argument(load, "refused", 0) == 0)
            expect_success(api, response);
        if (argument(load, "replies", 0) != 0)
            json_array_append_new(replies, message_to_json(api->response, version, response));
    }
    double cpu_us = (double)span_end(load, span).cpu_ns / 1e3 / (double)json_array_size(requests);
    json_dumpf(json_pack("{sf so}", "cpu_us", cpu_us, "replies", replies), stdout, JSON_COMPACT);
}
