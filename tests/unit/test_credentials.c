#include "history/credentials.h"
#include "tests/unit/maker.h"

static void expect_hidden(const char *given, const char *expected) {
    g_auto(GStrv) words = g_strsplit(given, "|", -1);
    g_auto(GStrv) once = credentials_hide(words);
    g_auto(GStrv) twice = credentials_hide(once);
    g_autofree char *joined = g_strjoinv("|", once);
    assert_string_equal(joined, expected);
    assert_true(g_strv_equal((const char *const *)once, (const char *const *)twice));
}

static void hides_variables_and_options(void **state) {
    (void)state;
    expect_hidden("env|HF_TOKEN=two words|API_KEY_CI=$x|PGPASSWORD=y|tool",
                  "env|HF_TOKEN=${HF_TOKEN:?hidden}|API_KEY_CI=${API_KEY_CI:?hidden}|"
                  "PGPASSWORD=${PGPASSWORD:?hidden}|tool");
    expect_hidden("env|DB_PASS=x|MY_PASS=cse|t|{\"api_key\": \"x\", \"n\": \"y\"}",
                  "env|DB_PASS=${DB_PASS:?hidden}|MY_PASS=cse|t|{\"api_key\": "
                  "\"${api_key:?hidden}\", \"n\": \"y\"}");
    expect_hidden("t|--api-key=x|--token|x=y|--authToken=x",
                  "t|--api-key=${API_KEY:?hidden}|--token|${TOKEN:?hidden}|"
                  "--authToken=${AUTH_TOKEN:?hidden}");
    expect_hidden("t|--env=HF_TOKEN=x|--pass-pipeline=any(up{n=2 api-key=x})|https://me:x@host/",
                  "t|--env=HF_TOKEN=${HF_TOKEN:?hidden}|"
                  "--pass-pipeline=any(up{n=2 api-key=${API_KEY:?hidden}})|"
                  "https://me:${URL_PASSWORD:?hidden}@host/");
    expect_hidden("sh|-ec|HF_TOKEN=x t --secret 'a b'; env \"A_KEY=a b\" t --token=\"x\" 'y'",
                  "sh|-ec|HF_TOKEN=${HF_TOKEN:?hidden} t --secret '${SECRET:?hidden}'; "
                  "env \"A_KEY=${A_KEY:?hidden}\" t --token=\"${TOKEN:?hidden}\" 'y'");
}

static void keeps_what_is_innocent(void **state) {
    (void)state;
    static const char *const commands[] = {
        "t|--tokenizer|bert|--tokenizer=bert|--max-tokens=5|--token-budget=9|--eos-token=2",
        "env|TOKENIZERS_PARALLELISM=yes|HF_TOKEN_PATH=/a|PWD=/a|MONKEY=a|NO_TOKEN=1|t",
        "t|--sort-key=name|--key-dim=64|--secret-to-bgv=n=8|--drop-token|in.mlir|--auth|--cse",
        "sh|-c|t --token=$MINE --key \"$(cat key)\" --pass-pipeline=cse",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        expect_hidden(commands[i], commands[i]);
}

static void hides_in_comments_and_output(void **state) {
    (void)state;
    assert_null(credentials_hide_comments(ir_slice("// RUN: t %s --token %s\n\"a\"() {key=7}")));
    g_autoptr(GString) text =
        credentials_hide_comments(ir_slice("a\n// RUN: env HF_TOKEN=x t %s\r\nb // key=y"));
    assert_string_equal(
        text->str, "a\n// RUN: env HF_TOKEN=${HF_TOKEN:?hidden} t %s\r\nb // key=${key:?hidden}");
    g_setenv("ITS_SECRET", "inherited", TRUE);
    credentials_remember((char *[]){"t", "--token", "hush1", NULL});
    g_autoptr(GString) trace =
        credentials_hide_output(ir_slice("a + key=b inherited\n++ export A_KEY=c"));
    assert_string_equal(trace->str,
                        "a + key=b ${ITS_SECRET:?hidden}\n++ export A_KEY=${A_KEY:?hidden}");
    g_autoptr(GString) output = credentials_hide_output(ir_slice("arguments: hush1"));
    assert_string_equal(output->str, "arguments: ${TOKEN:?hidden}");
}

static void fills_in_from_the_environment(void **state) {
    (void)state;
    char *command[] = {"sh", "-c", "printf '%s|' A_TOKEN=x A_TOKEN='x' A_TOKEN=\"x\" \"$0\"",
                       "A_TOKEN=x", NULL};
    g_auto(GStrv) hidden = credentials_hide(command);
    g_autoptr(GError) error = NULL;
    assert_null(credentials_fill(hidden, &error));
    assert_non_null(strstr(error->message, "needs A_TOKEN"));
    g_setenv("A_TOKEN", "a '\"$b;", TRUE);
    g_auto(GStrv) filled = credentials_fill(hidden, NULL);
    g_autofree char *printed = NULL;
    assert_true(g_spawn_sync(NULL, filled, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL,
                             NULL, NULL));
    assert_string_equal(printed,
                        "A_TOKEN=a '\"$b;|A_TOKEN=a '\"$b;|A_TOKEN=a '\"$b;|A_TOKEN=a '\"$b;|");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hides_variables_and_options),
        cmocka_unit_test(keeps_what_is_innocent),
        cmocka_unit_test(hides_in_comments_and_output),
        cmocka_unit_test(fills_in_from_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
