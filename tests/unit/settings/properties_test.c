#include "broker/base/properties.h"
#include "tests/unit/support/suite.h"

static struct arena arena;
static struct problem problem;

static void tear_down(void)
{
    arena_free(&arena);
}

/* "name=value;" for each property, or NULL. */
static const char *parsed(struct bytes text)
{
    struct property_array properties = {0};
    const char *all = "";
    if (!properties_parse(text, &arena, &properties, &problem))
        return NULL;
    FOR_EACH (property, properties)
        all = arena_printf(&arena, "%s%s=%s;", all, property->name, property->value).data;
    return all;
}

static const char *const spellings[] = {
    "a.b=one two\nc=x,y\n",
    "a.b=one two\r\nc=x,y\r\n",
    "a.b=one two\rc=x,y",
    "\357\273\277a.b=one two\nc=x,y",
    "\xef\xbb\xbf# comment\na.b=one two\nc=x,y",
    "a.b: one two\nc:x,y",
    "a.b one two\nc\tx,y",
    "  a.b  =  one two  \n\n\t\nc = x,y\t\n",
    "a.b=one \\\n    two\nc=x,\\\r\n\ty\n",
    "a.b=one \\  \n    two\nc=x,y\\",
    "# caf\xe9 \\\na.b=one two\n  ! c=z\nc=x,y",
    "a\\u002eb=one\\ two\nc=x\\,y",
};

START_TEST(every_spelling_reads_the_same)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        ck_assert_pstr_eq(parsed(bytes_of(spellings[i])), "a.b=one two;c=x,y;");
}

START_TEST(escapes_are_javas)
{
    ck_assert_pstr_eq(parsed(BYTES("a\\=b=C:\\\\dir\\\\\nc=\\t\\u00e9\\u20ac\\ud83d\\ude00")),
                      "a=b=C:\\dir\\;c=\t\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80;");
    ck_assert_pstr_eq(parsed(BYTES("a==b:c\nlonely")), "a==b:c;lonely=;");
}

START_TEST(a_bad_escape_names_its_line)
{
    ck_assert_ptr_null(parsed(BYTES("a=1\\\n2\r\n\r\nb=C:\\users")));
    ck_assert_ptr_nonnull(strstr(problem.text, "line 4: \\u must be followed"));
    ck_assert_ptr_null(parsed(BYTES("a=\\ud83d")));
    ck_assert_ptr_null(parsed(BYTES("a=\\u0000")));
}

START_TEST(utf_16_is_refused_by_name)
{
    ck_assert_ptr_null(parsed(BYTES("\xff\xfe"
                                    "a\0=\0"
                                    "1\0")));
    ck_assert_ptr_nonnull(strstr(problem.text, "save it as UTF-8"));
}

RUN_TESTS(NULL, tear_down, every_spelling_reads_the_same, escapes_are_javas,
          a_bad_escape_names_its_line, utf_16_is_refused_by_name)
