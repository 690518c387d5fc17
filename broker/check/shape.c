#include "broker/check/shape.h"

#include <stdlib.h>

#include "protocol/codec/batch_view.msg.h"
#include "protocol/records/crc32c.h"
#include "protocol/support/nearest.h"

constexpr int DEEPEST_LEVEL = 8;

static bool is_in(const struct field *field, int version)
{
    return version == ANY_VERSION || versions_include(field->versions, version);
}

static const struct schema *nested_schema(const struct field *field)
{
    return field->type == FIELD_RECORDS ? &batch_view_schema : field->schema;
}

static bool is_list(const struct field *field)
{
    return field->is_array || field->type == FIELD_RECORDS;
}

/* Whether this is a topic's name, which the next field, its id, replaces in this version. */
static bool gives_way_to_id(const struct schema *schema, const struct field *field, int version)
{
    const struct field *id = field + 1;

    return field->type == FIELD_STRING && !is_in(field, version) &&
           id < schema->fields + schema->field_count && strcmp(id->name, "topic_id") == 0 &&
           is_in(id, version);
}

/* Sets *top to the field of `schema` that is, or holds, the one found. */
static const struct field *find_at_level(const struct schema *schema, int version,
                                         struct bytes name, int level, const struct field **top)
{
    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const struct field *found = NULL;
        if (!is_in(field, version) && !gives_way_to_id(schema, field, version))
            continue;
        if (level == 0 && bytes_equal(name, bytes_of(field->name)))
            found = field;
        else if (level > 0 && nested_schema(field) != NULL)
            found = find_at_level(nested_schema(field), version, name, level - 1, top);
        if (found != NULL) {
            *top = field;
            return found;
        }
    }
    return NULL;
}

struct place {
    const struct field *field; /* NULL if there is none. */
    const struct field *top;
    int level;
};

static struct place locate(const struct schema *schema, int version, const char *key)
{
    struct bytes name = {key, strcspn(key, "[")};
    struct place place = {0};

    for (; place.level < DEEPEST_LEVEL; place.level++) {
        place.field = find_at_level(schema, version, name, place.level, &place.top);
        if (place.field != NULL)
            break;
    }
    return place;
}

const struct field *shape_find(const struct schema *schema, int version, const char *name)
{
    return locate(schema, version, name).field;
}

static void offer_names(const struct schema *schema, struct nearest *nearest)
{
    for (int i = 0; schema != NULL && i < schema->field_count; i++) {
        nearest_offer(nearest, schema->fields[i].name);
        offer_names(nested_schema(&schema->fields[i]), nearest);
    }
}

bool shape_knows(const struct schema *schema, const char *name, struct problem *problem)
{
    struct nearest nearest = {.wanted = bytes_of(name)};

    if (shape_find(schema, ANY_VERSION, name) != NULL)
        return true;
    offer_names(schema, &nearest);
    return problem_set(problem, "%s has no field %s; the nearest is %s", schema->name, name,
                       nearest.name != NULL ? nearest.name : "none");
}

static bool value_fits(const struct field *field, int version, const struct term *value)
{
    if (value->kind == TERM_WORD && strcmp(value->text, "null") == 0)
        return versions_include(field->nullable, version);
    if (value->kind == TERM_OBJECT && nested_schema(field) != NULL)
        return shape_fits(nested_schema(field), version, value);
    for (const struct term *item = value->children; value->kind == TERM_LIST && item != NULL;
         item = item->next)
        if (!value_fits(field, version, item))
            return false;
    return true;
}

bool shape_fits(const struct schema *schema, int version, const struct term *object)
{
    for (const struct term *child = object->children; child != NULL; child = child->next) {
        /* Keys that no version has are the envelope's, or mistakes that sending will report. */
        if (child->key == NULL || shape_find(schema, ANY_VERSION, child->key) == NULL)
            continue;
        const struct field *field = shape_find(schema, version, child->key);
        if (field == NULL || !value_fits(field, version, child))
            return false;
    }
    return true;
}

/* A new object of those fields that belong somewhere inside `holder`. */
static json_t *fields_inside(const struct schema *schema, int version, const struct field *holder,
                             json_t *fields)
{
    json_t *inside = json_object();
    const char *key;
    json_t *value;

    json_object_foreach (fields, key, value) {
        struct place place = locate(schema, version, key);
        if (place.field != NULL && place.level > 0 && place.top == holder)
            json_object_set(inside, key, value);
    }
    return inside;
}

/* Moves each `key[]` of the schema's own out of `fields`, an item to an element. */
static void spread(const struct schema *schema, int version, json_t *fields, json_t *elements)
{
    const char *key;
    json_t *items;
    void *later;

    json_object_foreach_safe(fields, later, key, items)
    {
        struct place place = locate(schema, version, key);
        if (strchr(key, '[') == NULL || place.level > 0 || !json_is_array(items))
            continue;
        for (size_t i = 0; i < json_array_size(items); i++) {
            if (i == json_array_size(elements))
                json_array_append_new(elements, json_object());
            json_object_set(json_array_get(elements, i), place.field->name,
                            json_array_get(items, i));
        }
        json_object_del(fields, key);
    }
}

static json_t *as_list(json_t *value)
{
    return json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
}

static json_t *shape_elements(const struct shaper *shaper, const struct field *field,
                              json_t *elements, json_t *shared, json_t *defaults)
{
    json_t *shaped = json_array();

    for (size_t i = 0; shaped != NULL && i < json_array_size(elements); i++) {
        json_t *fields = json_copy(shared);
        json_t *element = NULL;
        if (json_object_update(fields, json_array_get(elements, i)) == 0)
            element = shape_message(shaper, nested_schema(field), fields, defaults);
        else
            problem_set(shaper->problem, "%s holds objects, written {name=value}", field->name);
        json_decref(fields);
        if (json_array_append_new(shaped, element) != 0) {
            json_decref(shaped);
            shaped = NULL;
        }
    }
    return shaped;
}

/* Sets a field that holds structs, from its own value if given and from fields named above it. */
static bool shape_holder(const struct shaper *shaper, const struct schema *schema,
                         const struct field *field, json_t *given, json_t *fields, json_t *defaults,
                         json_t *message)
{
    json_t *shared = fields_inside(schema, shaper->version, field, fields);
    json_t *inner_defaults = fields_inside(schema, shaper->version, field, defaults);
    json_t *elements = given != NULL ? as_list(given) : json_array();
    bool wanted = given != NULL || json_object_size(shared) + json_object_size(inner_defaults) > 0;

    if (given == NULL) {
        spread(nested_schema(field), shaper->version, shared, elements);
        if (json_array_size(elements) == 0)
            json_array_append_new(elements, json_object());
    }
    json_t *shaped =
        wanted ? shape_elements(shaper, field, elements, shared, inner_defaults) : NULL;
    if (shaped != NULL)
        json_object_set(message, field->name, is_list(field) ? shaped : json_array_get(shaped, 0));
    bool done = shaped != NULL || !wanted;
    json_decref(shaped);
    json_decref(elements);
    json_decref(inner_defaults);
    json_decref(shared);
    return done;
}

static json_t *topic_id_for(const struct shaper *shaper, const json_t *name)
{
    const char *key = json_string_value(name);

    if (key != NULL && json_object_get(shaper->topic_ids, key) == NULL) {
        struct uuid made_up = {{0x4D}};
        uint32_t sum = crc32c(0, key, strlen(key));
        memcpy(made_up.bytes + sizeof made_up - sizeof sum, &sum, sizeof sum);
        json_object_set_new(shaper->topic_ids, key, json_string(uuid_format(made_up).text));
    }
    return json_object_get(shaper->topic_ids, key);
}

static void note_names(const struct shaper *shaper, const struct field *field, json_t *value)
{
    json_t *names = as_list(value);

    for (size_t i = 0; field->type == FIELD_STRING && i < json_array_size(names); i++) {
        json_t *name = json_array_get(names, i);
        if (field->role == ROLE_GROUP && json_is_string(name))
            json_array_append(shaper->groups, name);
        else if (field->role == ROLE_TOPIC && json_is_string(name))
            json_object_set(shaper->topics, json_string_value(name), name);
    }
    json_decref(names);
}

static bool shape_field(const struct shaper *shaper, const struct schema *schema,
                        const struct field *field, json_t *fields, json_t *defaults,
                        json_t *message)
{
    json_t *value = json_object_get(fields, field->name);

    if (value == NULL)
        value = json_object_get(defaults, field->name);
    if (nested_schema(field) != NULL && (value == NULL || !json_holds_bytes(value)))
        return shape_holder(shaper, schema, field, value, fields, defaults, message);
    if (value == NULL)
        return true;
    note_names(shaper, field, value);
    if (gives_way_to_id(schema, field, shaper->version))
        json_object_set(message, "topic_id", topic_id_for(shaper, value));
    else if (field->is_array && !json_is_null(value))
        json_object_set_new(message, field->name, as_list(value));
    else
        json_object_set(message, field->name, value);
    return true;
}

static bool can_place(const struct shaper *shaper, const struct schema *schema, const char *key)
{
    struct place place = locate(schema, shaper->version, key);

    if (place.field == NULL)
        return shape_knows(schema, key, shaper->problem) &&
               problem_set(shaper->problem, "version %d has no field %s", shaper->version, key);
    return place.level > 0 || strchr(key, '[') == NULL ||
           problem_set(shaper->problem, "%s needs a list, and a list of structs to fill", key);
}

json_t *shape_message(const struct shaper *shaper, const struct schema *schema, json_t *fields,
                      json_t *defaults)
{
    const char *key;
    json_t *value;

    json_object_foreach (fields, key, value)
        if (!can_place(shaper, schema, key))
            return NULL;

    json_t *message = json_object();
    for (int i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if ((is_in(field, shaper->version) || gives_way_to_id(schema, field, shaper->version)) &&
            !shape_field(shaper, schema, field, fields, defaults, message)) {
            json_decref(message);
            return NULL;
        }
    }
    return message;
}

static void learn_topic_id(const struct shaper *shaper, json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "name"));
    json_t *id = json_object_get(object, "topic_id");

    if (name != NULL && id != NULL &&
        strcmp(json_string_value(id), uuid_format((struct uuid){{0}}).text) != 0)
        json_object_set(shaper->topic_ids, name, id);
}

static void add_topic_name(const struct shaper *shaper, const char *key, json_t *object)
{
    const char *name;
    json_t *id;

    json_object_set_new(object, key, json_null());
    json_object_foreach (shaper->topic_ids, name, id)
        if (json_equal(id, json_object_get(object, "topic_id")))
            json_object_set_new(object, key, json_string(name));
}

void shape_reply(const struct shaper *shaper, const struct schema *schema, json_t *reply)
{
    for (size_t i = 0; i < json_array_size(reply); i++)
        shape_reply(shaper, schema, json_array_get(reply, i));
    learn_topic_id(shaper, reply);
    for (int i = 0; json_is_object(reply) && i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (gives_way_to_id(schema, field, shaper->version))
            add_topic_name(shaper, field->name, reply);
        else if (field->type == FIELD_STRUCT && is_in(field, shaper->version))
            shape_reply(shaper, field->schema, json_object_get(reply, field->name));
    }
}

static void gather_at_level(json_t *value, const char *key, int level, json_t *found)
{
    const char *name;
    json_t *child;

    for (size_t i = 0; i < json_array_size(value); i++)
        gather_at_level(json_array_get(value, i), key, level, found);
    if (level == 0) {
        json_array_append(found, json_object_get(value, key));
        return;
    }
    json_object_foreach (value, name, child)
        gather_at_level(child, key, level - 1, found);
}

json_t *shape_gather(json_t *message, const char *key)
{
    json_t *found = json_array();

    for (int level = 0; level < DEEPEST_LEVEL && json_array_size(found) == 0; level++)
        gather_at_level(message, key, level, found);
    return found;
}

json_t *shape_first(json_t *message, const char *key)
{
    json_t *found = shape_gather(message, key);
    json_t *first = json_array_get(found, 0);

    json_decref(found);
    return first;
}
