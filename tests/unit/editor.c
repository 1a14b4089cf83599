#include "client/tui/text/editor.h"
#include "unit.h"

/* The texts have a | where the cursor is. */
static struct editor
editor_with(const char *text, int width)
{
	struct editor editor = {0};
	size_t cursor = strcspn(text, "|");

	editor_insert(&editor, text, cursor);
	editor_insert(&editor, text + cursor + 1, strlen(text + cursor + 1));
	editor.cursor = cursor;
	sheet_wrap(&editor.sheet, width);
	return editor;
}

/* Frees the editor. */
static char *
shown(struct editor *editor)
{
	char *text;

	editor_insert(editor, BYTES("|"));
	text = editor_text(editor);
	editor_free(editor);
	return text;
}

static char *
moved(const char *text, enum motion motion)
{
	struct editor editor = editor_with(text, 8);

	editor_move(&editor, motion);
	return shown(&editor);
}

TEST(cursor_moves_by_grapheme_word_and_line)
{
	assert_text(moved("a👩\u200d💻|", MOVE_LEFT), "a|👩\u200d💻");
	assert_text(moved("|e\u0301x", MOVE_RIGHT), "e\u0301|x");
	assert_text(moved("one two  |", MOVE_WORD_LEFT), "one |two  ");
	assert_text(moved("one| two x", MOVE_WORD_RIGHT), "one two| x");
	assert_text(moved("a\nb|c\nd", MOVE_LINE_START), "a\n|bc\nd");
	assert_text(moved("a\nb|c\nd", MOVE_LINE_END), "a\nbc|\nd");
	for (enum motion motion = MOVE_LEFT; motion <= MOVE_DOWN; motion++)
		assert_text(moved("|", motion), "|");
}

TEST(up_and_down_keep_the_column)
{
	assert_text(moved("中文\nab|cd", MOVE_UP), "中|文\nabcd");
	assert_text(moved("abc|\nd\nefg", MOVE_DOWN), "abc\nd|\nefg");
	assert_text(moved("a|b", MOVE_UP), "|ab");
	assert_text(moved("a|b", MOVE_DOWN), "ab|");
}

TEST(up_and_down_land_on_a_shorter_wrapped_line)
{
	assert_text(moved("ab cdefghi|", MOVE_UP), "ab| cdefghi");
	assert_text(moved("abcdef|\nab cdefghi", MOVE_DOWN), "abcdef\nab| cdefghi");
}

TEST(up_and_down_never_land_inside_a_grapheme)
{
	assert_text(moved("👩\u200d💻x\nab|", MOVE_UP), "|👩\u200d💻x\nab");
}

TEST(cut_text_can_be_put_back)
{
	struct editor editor = editor_with("one! two|", 8);

	editor_delete(&editor, MOVE_WORD_LEFT);
	editor_delete(&editor, MOVE_LEFT);
	editor_delete(&editor, MOVE_LINE_END);
	editor_move(&editor, MOVE_LINE_START);
	editor_yank(&editor);
	editor_kill_all(&editor);
	editor_yank(&editor);
	editor_yank(&editor);
	assert_text(shown(&editor), "twoone!twoone!|");
}

TEST(cursor_is_located_in_the_wrapped_text)
{
	struct editor editor = editor_with("one two 中|x", 8);
	size_t line;
	int column;

	editor_locate(&editor, &line, &column);
	assert_int_equal(line, 1);
	assert_int_equal(column, 2);
	editor_free(&editor);
}

TEST(undo_takes_back_a_word_a_run_of_deletions_or_a_cut)
{
	struct editor editor = {0};

	for (const char *c = "one two"; *c != '\0'; c++)
		editor_insert(&editor, c, 1);
	editor_delete(&editor, MOVE_LEFT);
	editor_delete(&editor, MOVE_LEFT);
	editor_kill_all(&editor);
	for (const char *const *step =
	             (const char *const[]){"one t", "one two", "one ", "", "", NULL};
	     *step != NULL; step++) {
		editor_undo(&editor);
		assert_string_equal(editor_shown(&editor), *step);
	}
	editor_free(&editor);
}

TEST(a_folded_paste_is_one_character_and_survives_a_cut)
{
	static const char lines[] = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12";
	struct editor editor = editor_with("a|b", 40);

	editor_paste(&editor, lines);
	assert_string_equal(editor_shown(&editor), "a[paste 1: 12 lines]b");
	editor_move(&editor, MOVE_LEFT);
	assert_int_equal(editor.cursor, 1);
	editor_delete(&editor, MOVE_RIGHT);
	assert_text(editor_text(&editor), "ab");
	editor_undo(&editor);
	editor_delete(&editor, MOVE_WORD_RIGHT);
	editor_clear(&editor);
	editor_yank(&editor);
	assert_text(editor_text(&editor), lines);
	editor_free(&editor);
}

int
test_editor(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_moves_by_grapheme_word_and_line),
		cmocka_unit_test(up_and_down_keep_the_column),
		cmocka_unit_test(up_and_down_land_on_a_shorter_wrapped_line),
		cmocka_unit_test(up_and_down_never_land_inside_a_grapheme),
		cmocka_unit_test(cut_text_can_be_put_back),
		cmocka_unit_test(cursor_is_located_in_the_wrapped_text),
		cmocka_unit_test(undo_takes_back_a_word_a_run_of_deletions_or_a_cut),
		cmocka_unit_test(a_folded_paste_is_one_character_and_survives_a_cut),
	};

	return cmocka_run_group_tests_name("editor", tests, NULL, NULL);
}
