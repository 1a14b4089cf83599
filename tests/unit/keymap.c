#include "client/tui/view.h"
#include "unit.h"

static bool
bind_keys(struct keymap *map, const char *action, const char *json, struct message *why)
{
	json_object *keys = json_parse(json, strlen(json), NULL);
	bool ok = keymap_bind(map, keysets, action, keys, why);

	json_object_put(keys);
	return ok;
}

TEST(no_key_is_bound_twice_in_a_set_and_two_are_left_alone)
{
	for (const struct keyset *const *set = keysets; *set != NULL; set++)
		for (const struct binding *b = (*set)->bindings; b->run != NULL; b++)
			for (size_t i = 0; i < BINDING_KEYS && b->keys[i] != 0; i++) {
				const struct keyset *only[] = {*set, NULL};

				assert_ptr_equal(
					keymap_lookup(&(struct keymap){0}, only, b->keys[i]), b);
				assert_false((*set)->typing && key_is_text(b->keys[i]));
			}
	assert_null(keymap_lookup(&(struct keymap){0}, keysets, CONTROL('b')));
	assert_null(keymap_lookup(&(struct keymap){0}, keysets, CONTROL('s')));
}

TEST(every_hint_names_an_action)
{
	for (int view = 0; view < VIEWS; view++)
		for (size_t i = 0; i < HINTS && views[view]->hints[i].action != NULL; i++)
			assert_non_null(keymap_find(keysets, views[view]->hints[i].action, NULL));
}

TEST(a_bound_key_is_taken_from_the_action_that_had_it)
{
	const struct keyset *sets[] = {&edit_keys, &global_keys, NULL};
	struct message why = {0};
	struct keymap map = {0};

	assert_true(bind_keys(&map, "Global.Plan", "[\"ctrl+a\", \"F1\"]", &why));
	assert_string_equal(keymap_lookup(&map, sets, CONTROL('a'))->name, "plan");
	assert_null(keymap_lookup(&map, sets, CONTROL('t')));
	assert_text(keymap_names(&map, &global_keys, keymap_find(keysets, "global.help", NULL), 4),
	            "");
	assert_false(bind_keys(&map, "global.cards", "\"F1\"", &why));
	assert_says(&why, "already bound to global.plan");
	keymap_free(&map);
}

int
test_keymap(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_key_is_bound_twice_in_a_set_and_two_are_left_alone),
		cmocka_unit_test(every_hint_names_an_action),
		cmocka_unit_test(a_bound_key_is_taken_from_the_action_that_had_it),
	};

	return cmocka_run_group_tests_name("keymap", tests, NULL, NULL);
}
