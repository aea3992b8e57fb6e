#include "compiler/rewrite/resolve/program.h"

Program *program_create(Compilation *comp)
{
    Program *program = ARENA_NEW(comp->arena, Program);
    *program = (Program){comp, ARENA_ARRAY(comp->arena, ProgramFile, comp->files.count),
                         comp->files.count, .index.arena = comp->arena};
    for (size_t i = 0; i < program->count; i++)
        program_replace(program, i, comp->files.items[i], arena_create());
    return program;
}

void program_destroy(Program *program)
{
    for (size_t i = 0; i < program->count; i++)
        arena_destroy(program->files[i].arena);
}

Arena *program_replace(Program *program, size_t index, const SourceFile *file, Arena *arena)
{
    ProgramFile old = program->files[index];
    program->files[index] = (ProgramFile){
        .file = file,
        .outline = index_scan(&program->index, (uint32_t)index, file->text, arena),
        .is_context = old.is_context,
        .framework = old.framework,
        .arena = arena,
    };
    return old.arena;
}

static const AstTree *empty_tree(const ProgramFile *source)
{
    AstTree *tree = ARENA_NEW(source->arena, AstTree);
    *tree = (AstTree){source->file, ARENA_NEW(source->arena, AstNode), .node_count = 1};
    tree->root->kind = AST_MODULE;
    tree->root->line = 1;
    return tree;
}

const ProgramFile *program_parse(Program *program, size_t index)
{
    ProgramFile *source = &program->files[index];
    if (source->tree)
        return source;
    SyntaxFault *fault = ARENA_NEW(source->arena, SyntaxFault);
    source->tree = try_parse_module(program->comp, source->arena, source->file, fault);
    if (!source->tree) {
        source->fault = fault;
        source->tree = empty_tree(source);
    }
    /* These are found now, while the tree is in the processor's cache. */
    source->scopes = scopes_analyse(program->comp, source->arena, source->tree);
    source->mentions = mentions_find(program->comp, source->arena, source->tree, source->scopes);
    return source;
}
