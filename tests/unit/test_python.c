#include "compiler/python/newer_syntax.h"
#include "compiler/python/precedence.h"
#include "compiler/python/scope.h"
#include "tests/unit/unit.h"

static Compilation comp;

static void set_up(void)
{
    ck_assert(parser_start());
    comp = (Compilation){.arena = arena_create()};
}

static void tear_down(void)
{
    arena_destroy(comp.arena);
}

static const SourceFile *file_of(const char *text)
{
    return source_create(comp.arena, "a.py", str_from(text));
}

static const AstTree *parsed(const char *text)
{
    const AstTree *tree = parse_module(&comp, file_of(text));
    ck_assert_ptr_nonnull(tree);
    return tree;
}

static const AstNode *last_of_kind(const AstTree *tree, AstKind kind)
{
    const AstNode *last = NULL;
    for (const AstNode *node = tree->root; node; node = ast_next(node, tree->root))
        last = node->kind == kind ? node : last;
    ck_assert_ptr_nonnull(last);
    return last;
}

static const char *const saved_forms[] = {
    "class A:\n    é = f(1, k='é')\n",
    "\uFEFFclass A: é = f(1, k='é')",
    "class A:\r\n\té = f(1, k='é')\r\n",
    "class A:\r\té = f(1, k='é')\r",
    "# coding: latin-1\n\n    class A:\n        é = f(1, k='é')\n",
};

START_TEST(every_way_to_save_a_file_gives_one_tree)
{
    const AstTree *tree = parsed(saved_forms[_i]);
    ck_assert(ast_equal(tree->root, parsed(saved_forms[0])->root));
    ck_assert(!ast_equal(tree->root, parsed("class A:\n    é = f(1, k='e')\n")->root));
    ck_assert(str_is(source_slice(tree->file, last_of_kind(tree, AST_CALL)->span), "f(1, k='é')"));
}
END_TEST

static const struct {
    const char *text;
    const char *code;
    Position position;
} faults[] = {
    {"x = 1\né = é +* 2\n", "syntax-error", {2, 8}},
    {"  x = 1\n  é = é +* 2\n", "syntax-error", {2, 10}},
    {"  x = 1\ny = 2\n", "syntax-error", {1, 2}},
    {"x = 1 # \xFF\n", "invalid-utf8", {1, 9}},
    {"é = f'é {é + 1} {é + (a b):3}'\n", "syntax-error", {1, 23}},
    {"  x = f'''\n  {a} {a b} {a b c}'''\n", "syntax-error", {2, 8}},
    {"é = 1; break\n", "syntax-error", {1, 8}},
};

START_TEST(faults_are_located)
{
    const SourceFile *file = file_of(faults[_i].text);
    SyntaxFault fault;
    ck_assert(!try_parse_module(&comp, comp.arena, file, &fault) ||
              !try_compile_module(&comp, comp.arena, file, &fault));
    ck_assert_str_eq(fault.kind->code, faults[_i].code);
    ck_assert_uint_eq(source_position(file, fault.span.start).line, faults[_i].position.line);
    ck_assert_uint_eq(source_position(file, fault.span.start).column, faults[_i].position.column);
}
END_TEST

static const char *const links[] = {"+x", ".x", "()", "(", " if x else x", "**x"};

START_TEST(deep_nesting_is_refused)
{
    for (size_t count = 1100; count <= 110000; count *= 100) {
        Buffer text = {.arena = comp.arena};
        buffer_puts(&text, "x");
        for (size_t i = 0; i < count; i++)
            buffer_puts(&text, links[_i]);
        SyntaxFault fault;
        ck_assert_ptr_null(try_parse_module(&comp, comp.arena, file_of(text.data), &fault));
        ck_assert_str_eq(fault.kind->code, "too-deep");
    }
}
END_TEST

static void assert_linked_in_preorder(const AstTree *tree)
{
    uint32_t count = 0;
    ck_assert_ptr_null(tree->root->parent);
    for (const AstNode *node = tree->root; node; node = ast_next(node, tree->root)) {
        ck_assert_uint_eq(node->index, count++);
        AST_EACH_CHILD (child, node)
            ck_assert_ptr_eq(child->parent, node);
    }
    ck_assert_uint_eq(tree->node_count, count);
}

START_TEST(nodes_are_numbered_in_preorder_with_no_wrapper)
{
    SyntaxFault fault;
    assert_linked_in_preorder(parsed("@d\ndef f(a=1): return {**a, 2: 3}\nf()\n"));
    assert_linked_in_preorder(parsed("  x = [y for y in z]\n  f(x)\n"));
    assert_linked_in_preorder(
        try_parse_expression(&comp, comp.arena, file_of("f(a, b=c)"), &fault));
}
END_TEST

/* The module, the statement and the leaf are levels too. */
static const SourceFile *file_of_depth(const char *indent, size_t depth)
{
    Buffer text = {.arena = comp.arena};
    buffer_printf(&text, "%spass\n%sy = x", indent, indent);
    for (size_t level = 3; level < depth; level++)
        buffer_puts(&text, ".a");
    return file_of(text.data);
}

START_TEST(the_depth_limit_is_exact_and_located)
{
    const char *indent = _i ? "  " : "";
    SyntaxFault fault;
    ck_assert_ptr_nonnull(
        try_parse_module(&comp, comp.arena, file_of_depth(indent, AST_MAX_DEPTH), &fault));
    const SourceFile *file = file_of_depth(indent, AST_MAX_DEPTH + 1);
    ck_assert_ptr_null(try_parse_module(&comp, comp.arena, file, &fault));
    ck_assert(str_is(source_slice(file, fault.span), "x"));
}
END_TEST

START_TEST(newer_syntax_gets_a_hint_only_from_an_older_parser)
{
    SyntaxFault fault = {.message = "invalid syntax"};
    const SourceFile *file = file_of("type Pair[T] = tuple[T, T]\n");
    ck_assert_ptr_nonnull(newer_syntax_hint(comp.arena, file, &fault, 11));
    ck_assert_ptr_null(newer_syntax_hint(comp.arena, file, &fault, 12));
    ck_assert_ptr_null(newer_syntax_hint(comp.arena, file_of("x = = 1\n"), &fault, 11));
}
END_TEST

/* The scope that owns the last `x` that is read. */
static const struct {
    const char *text;
    ScopeKind owner;
} owners[] = {
    {"def f(x): return x", SCOPE_FUNCTION},
    {"def f(x=x): pass", SCOPE_MODULE},
    {"def f(x: x): pass", SCOPE_MODULE},
    {"def f():\n global x\n x = 1\n return lambda: x", SCOPE_MODULE},
    {"def f(x):\n def g():\n  nonlocal x\n  x += 1", SCOPE_FUNCTION},
    {"class A:\n x = 1\n def f(self): return x", SCOPE_MODULE},
    {"class A:\n x = 1\n y = [x for x in x]", SCOPE_CLASS},
    {"y = [1 for x in z if x]", SCOPE_COMPREHENSION},
    {"def f():\n [x := 1 for i in z]\n return x", SCOPE_FUNCTION},
    {"def f():\n import x.y\n return x", SCOPE_FUNCTION},
    {"def f():\n match z:\n  case [*x]: return x", SCOPE_FUNCTION},
};

START_TEST(names_mean_what_they_do_in_python)
{
    const AstTree *tree = parsed(owners[_i].text);
    const Scopes *scopes = scopes_analyse(&comp, comp.arena, tree);
    const Variable *variable = NULL;
    for (const AstNode *node = tree->root; node; node = ast_next(node, tree->root))
        variable = ast_is_name(node, "x") ? scopes_variable(scopes, node) : variable;
    ck_assert_ptr_nonnull(variable);
    ck_assert_int_eq(variable->scope->kind, owners[_i].owner);
    ck_assert_uint_gt(variable->uses.count, 0);
}
END_TEST

START_TEST(defaults_belong_to_their_parameters)
{
    const AstNode *all =
        last_of_kind(parsed("def f(a, b=1, /, c=2, *d, e, g=3): 0"), AST_ARGUMENTS);
    ck_assert_ptr_null(ast_default_of(all->arguments.posonlyargs.items[0]));
    ck_assert_int_eq(ast_default_of(all->arguments.args.items[0])->constant.integer, 2);
    ck_assert_ptr_null(ast_default_of(all->arguments.vararg));
    ck_assert_ptr_null(ast_default_of(all->arguments.kwonlyargs.items[0]));
    ck_assert_int_eq(ast_default_of(all->arguments.kwonlyargs.items[1])->constant.integer, 3);
}
END_TEST

static Precedence tuple_precedence(const char *text)
{
    const AstTree *tree = parsed(text);
    return precedence_of(tree->file, last_of_kind(tree, AST_TUPLE));
}

START_TEST(only_a_tuple_in_its_own_parentheses_is_an_atom)
{
    ck_assert_int_eq(tuple_precedence("((a), b)"), PRECEDENCE_ATOM);
    ck_assert_int_eq(tuple_precedence("(a # )\n,)"), PRECEDENCE_ATOM);
    ck_assert_int_eq(tuple_precedence("(a), (b)"), PRECEDENCE_YIELD);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, every_way_to_save_a_file_gives_one_tree, 0, COUNT_OF(saved_forms));
    tcase_add_loop_test(tests, faults_are_located, 0, COUNT_OF(faults));
    tcase_add_loop_test(tests, deep_nesting_is_refused, 0, COUNT_OF(links));
    tcase_add_test(tests, nodes_are_numbered_in_preorder_with_no_wrapper);
    tcase_add_loop_test(tests, the_depth_limit_is_exact_and_located, 0, 2);
    tcase_add_test(tests, newer_syntax_gets_a_hint_only_from_an_older_parser);
    tcase_add_loop_test(tests, names_mean_what_they_do_in_python, 0, COUNT_OF(owners));
    tcase_add_test(tests, defaults_belong_to_their_parameters);
    tcase_add_test(tests, only_a_tuple_in_its_own_parentheses_is_an_atom);
}
