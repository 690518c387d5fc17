/* The values and patterns of the scenario language, as parsed. See docs/scenarios.md. */
#pragma once

#include "protocol/support/arena.h"
#include "protocol/support/problem.h"

enum term_kind {
    TERM_WORD,    /* A number, true, false, null, a variable, or text with variables in it. */
    TERM_QUOTED,  /* Text, with its escapes still in it. */
    TERM_CAPTURE, /* ?name */
    TERM_ANY,     /* * */
    TERM_LIST,
    TERM_OBJECT, /* With `text`, the bytes of an embedded message of that name. */
    TERM_EITHER,
};

enum relation {
    RELATION_IS,
    RELATION_IS_NOT,
    RELATION_AT_MOST,
    RELATION_AT_LEAST,
    RELATION_BELOW,
    RELATION_ABOVE,
    RELATION_LIKE,
    RELATION_COUNT,
};

enum reach {
    REACH_EACH,  /* key=    */
    REACH_ALL,   /* key[]=  */
    REACH_COUNT, /* key#=   */
};

struct term {
    enum term_kind kind;
    const char *text;
    long repeat;  /* "text"*N */
    bool ordered; /* (a b) */
    bool open;    /* [a b ...] */
    struct term *children;
    struct term *next;

    /* For a child of an object. With no key, it names the errors that a reply holds. */
    const char *key;
    enum relation relation;
    enum reach reach;
    struct bytes source;
};

/* Reads fields as an object, up to the end of the line, "->" or "&". Advances *text. */
[[nodiscard]] struct term *term_parse_fields(const char **text, struct arena *arena,
                                             struct problem *problem);

/* Where the word at `text` ends, counting whatever it brackets or quotes as part of it. */
const char *term_skip(const char *text);
bool term_starts_field(const char *text);
/* The length of the name, dots included, at the start of `text`. */
size_t term_name_length(const char *text);
