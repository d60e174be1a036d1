/* list-functions FILE CLANG-OPTION...: prints what libclang knows of the functions that a preprocessed text defines.
 * It is a program of its own so that only --trace-functions pays for loading libclang, and a crash there is survived.
 *
 *	calls NAME	for each call in the next function
 *	function BODY-OFFSET IS-INLINE HAS-LOOP STATEMENTS NAME
 *	error OFFSET */
#include <clang-c/Index.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "instrumenter/language.h"

struct body_size {
	bool has_loop;
	unsigned statements;
};

static unsigned offset_of(CXSourceLocation location)
{
	unsigned offset = 0;
	clang_getFileLocation(location, NULL, NULL, NULL, &offset);
	return offset;
}

static bool is_system(CXCursor cursor)
{
	return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static void print_name(CXCursor cursor)
{
	g_autoptr(GString) qualified = g_string_new(NULL);
	for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor)) {
		CXString spelling = clang_getCursorSpelling(cursor);
		const char *name = clang_getCString(spelling) ?: "";
		if (*name && qualified->len)
			g_string_prepend(qualified, "::");
		/* A template's constructor is spelled with the template's parameters. */
		g_string_prepend_len(qualified, name,
		                     g_str_has_prefix(name, "operator") ? -1 : (gssize)strcspn(name, "<"));
		clang_disposeString(spelling);
	}
	puts(qualified->str);
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData children)
{
	(void)parent;
	g_array_append_val(children, cursor);
	return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor cursor)
{
	GArray *children = g_array_new(false, false, sizeof(CXCursor));
	clang_visitChildren(cursor, collect, children);
	return children;
}

/* Whether an expression ends in a small constant, as `i = 0` and `i < 8` do. */
static bool ends_in_small_constant(CXCursor cursor)
{
	g_autoptr(GArray) operands = children_of(cursor);
	if (!operands->len)
		return false;
	guint last = cursor.kind == CXCursor_DeclStmt ? 0 : operands->len - 1;
	CXEvalResult result = clang_Cursor_Evaluate(g_array_index(operands, CXCursor, last));
	bool small = result && clang_EvalResult_getKind(result) == CXEval_Int &&
	             llabs(clang_EvalResult_getAsLongLong(result)) <= SHORT_LOOP;
	if (result)
		clang_EvalResult_dispose(result);
	return small;
}

static bool is_short_loop(CXCursor loop)
{
	g_autoptr(GArray) parts = children_of(loop);
	return loop.kind == CXCursor_ForStmt && parts->len == 4 &&
	       ends_in_small_constant(g_array_index(parts, CXCursor, 0)) &&
	       ends_in_small_constant(g_array_index(parts, CXCursor, 1));
}

/* As in the do { } while (0) of a macro. */
static bool runs_once(CXCursor loop)
{
	return loop.kind == CXCursor_DoStmt && ends_in_small_constant(loop);
}

static enum CXChildVisitResult measure(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct body_size *body = data;
	body->statements += parent.kind == CXCursor_CompoundStmt;
	if (cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt ||
	    cursor.kind == CXCursor_CXXForRangeStmt)
		body->has_loop |= !is_short_loop(cursor) && !runs_once(cursor);
	CXCursor callee = cursor.kind == CXCursor_CallExpr ? clang_getCursorReferenced(cursor) : clang_getNullCursor();
	if (clang_isDeclaration(callee.kind) && !is_system(callee)) {
		fputs("calls ", stdout);
		print_name(callee);
	}
	return CXChildVisit_Recurse;
}

static void print_function(CXCursor function)
{
	g_autoptr(GArray) children = children_of(function);
	CXCursor code = children->len ? g_array_index(children, CXCursor, children->len - 1) : clang_getNullCursor();
	if (code.kind == CXCursor_CXXTryStmt) {
		g_autoptr(GArray) blocks = children_of(code);
		code = g_array_index(blocks, CXCursor, 0);
	}
	if (code.kind != CXCursor_CompoundStmt)
		return;
	struct body_size body = {0};
	clang_visitChildren(code, measure, &body);
	printf("function %u %u %d %u ", offset_of(clang_getRangeStart(clang_getCursorExtent(code))),
	       clang_Cursor_isFunctionInlined(function), body.has_loop, body.statements);
	print_name(function);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
	(void)parent, (void)data;
	switch (is_system(cursor) ? CXCursor_NotImplemented : cursor.kind) {
	case CXCursor_NotImplemented:
		return CXChildVisit_Continue;
	case CXCursor_FunctionDecl:
	case CXCursor_CXXMethod:
	case CXCursor_Constructor:
	case CXCursor_Destructor:
	case CXCursor_ConversionFunction:
	case CXCursor_FunctionTemplate:
		print_function(cursor);
		return CXChildVisit_Continue;
	default:
		return CXChildVisit_Recurse;
	}
}

static void print_errors(CXTranslationUnit unit)
{
	for (unsigned i = 0, count = clang_getNumDiagnostics(unit); i < count; i++) {
		CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
		if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
			printf("error %u\n", offset_of(clang_getDiagnosticLocation(diagnostic)));
		clang_disposeDiagnostic(diagnostic);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return EXIT_FAILURE;
	CXTranslationUnit unit =
		clang_parseTranslationUnit(clang_createIndex(0, 0), argv[1], (const char *const *)argv + 2, argc - 2,
	                                   NULL, 0, CXTranslationUnit_Incomplete | CXTranslationUnit_KeepGoing);
	if (!unit)
		return EXIT_FAILURE;
	clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, NULL);
	print_errors(unit);
	return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
