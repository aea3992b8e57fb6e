#include "compiler/rewrite/state/hazards.h"

#define ROW(leaves, of_source, ...)                                                                \
    {                                                                                              \
        {SEVERITY_WARNING, __VA_ARGS__, .is_omission = (leaves)}, (of_source)                      \
    }
#define LEAVES(...) ROW(true, false, __VA_ARGS__)
#define LEAVES_SOURCE(...) ROW(true, true, __VA_ARGS__)
#define WARNS(...) ROW(false, false, __VA_ARGS__)
#define WARNS_OF_SOURCE(...) ROW(false, true, __VA_ARGS__)

const HazardRow hazards[HAZARD_COUNT] = {
    [HAZARD_UNDECIDED_ARGUMENTS] =
        LEAVES_SOURCE("undecided-match", "this %s is not edited: its `%s` is not a known constant",
                      "send the code that passes the argument, or match by `attr` or `class`"),
    [HAZARD_UNDECIDED_ATTRIBUTE] =
        LEAVES_SOURCE("undecided-match",
                      "this %s is not edited: the name of the attribute that holds it is computed",
                      "match by `class` or `args`, or edit it by hand"),
    [HAZARD_UNDECIDED_CHAIN] =
        LEAVES_SOURCE("undecided-match",
                      "the chain that starts at this %s is not edited: whether its layers run one "
                      "after another is decided at run time",
                      "list the layers side by side, or edit them by hand"),
    [HAZARD_LAZY_LAYER] = LEAVES_SOURCE(
        "undecided-match",
        "this %s is not edited: it becomes a %s, which the rule matches, only at its first call",
        "give it its size, or add its own class to `type`"),
    [HAZARD_COMPUTED_CLASS] =
        LEAVES_SOURCE("undecided-match",
                      "this picks a class by a name that is not known, and may give one that the "
                      "rule matches; it is not edited",
                      "look the class up in a dict, or change the name that is passed"),
    [HAZARD_NOT_FOLLOWED] =
        LEAVES_SOURCE("undecided-match",
                      "this call, and perhaps later ones in this file, was not followed (%s), so "
                      "layers that it builds may not be edited",
                      "check them by hand, or send fewer files at a time"),
    [HAZARD_NEVER_BUILT] = LEAVES_SOURCE(
        "undecided-match",
        "%s is named here, but the submitted code never builds it from here; it is not edited",
        "send the code that builds the layer, or edit this by hand"),
    [HAZARD_CLASS_NOT_FOLLOWED] =
        LEAVES_SOURCE("undecided-match",
                      "%s is handed to %s, which costs too much to follow again; the layers that "
                      "it builds from here may not be edited",
                      "check them by hand, or send fewer files at a time"),
    [HAZARD_CLASS_ESCAPES] = LEAVES_SOURCE(
        "class-escapes",
        "%s is handed to %s, which was not submitted; the layers that it builds are not edited",
        "send the file that defines it too, in `files`"),
    [HAZARD_CLASS_GOES_OUTSIDE] =
        LEAVES_SOURCE("class-escapes",
                      "this hands %s to whatever an outside caller passes; the layers which that "
                      "builds are not edited",
                      "send the calling code too, in `files`"),
    [HAZARD_BUILT_INSIDE] = LEAVES_SOURCE(
        "built-by-framework", "%s builds %s inside the framework, where no edit reaches it",
        "change it through this layer's arguments, or swap it on the built network"),
    [HAZARD_BUILT_BY_NAME] = LEAVES_SOURCE(
        "built-by-framework", "%s %s %s from its argument `%s`, where no edit reaches it",
        "write the layer in place of its name, and send the rule again"),
    [HAZARD_BUILT_IN_CONTEXT] = LEAVES_SOURCE(
        "built-elsewhere",
        "this holds a %s that %s builds; that file is only context, so it is not edited",
        "name that file too if it is yours, or else pass the new layer as an argument"),
    [HAZARD_PERHAPS_IN_LIBRARY] = LEAVES_SOURCE(
        "built-elsewhere",
        "this runs a layer of `%s`, which was not sent and may hold a %s; that would not be edited",
        "send its module as context, as `graft rewrite` does with a library that is installed"),
    [HAZARD_SHARED_SITE] = LEAVES_SOURCE(
        "shared-site",
        "this %s is not edited: the same expression also builds layers that must stay as they are",
        "build the layers to be edited in an expression of their own"),
    [HAZARD_SHARED_LINK] = LEAVES_SOURCE("shared-site",
                                         "the chain that holds this %s is not edited: the layer, "
                                         "or the code that builds it, also serves elsewhere",
                                         "build the chain's layers in an expression of their own"),
    [HAZARD_CANNOT_WRITE] = LEAVES_SOURCE("cannot-edit", "this %s is not edited: %s",
                                          "edit it by hand, or leave it out of the match"),
    [HAZARD_USED_WHILE_BUILT] = LEAVES_SOURCE(
        "used-while-built",
        "this %s is not edited: %s needs the plain layer while the network is built, and no later "
        "place can take the edit",
        "move that code into the constructor that holds the layer, or use style `opt`"),
    [HAZARD_READ_WHILE_BUILT] = LEAVES_SOURCE(
        "attribute-read",
        "this %s is not edited: %s reads its `%s`, which %s lacks, while the network is built",
        "remove the read, or use style `opt`"),
    [HAZARD_ALREADY_THERE] = LEAVES_SOURCE(
        "already-there",
        "this call of %s already has what the rule inserts, so it does not get it again",
        "if it is part of the model and should run twice, add the second by hand"),
    [HAZARD_CANNOT_EDIT] = LEAVES("cannot-edit", "this %s is not edited: %s",
                                  "edit it by hand, or leave it out of the match"),
    [HAZARD_BREAKS_READ] =
        LEAVES("attribute-read", "this %s is not edited: %s reads its `%s`, which %s lacks",
               "remove the read, or leave the layer out of the match"),
    [HAZARD_LOSES_IN_PLACE] = LEAVES(
        "in-place-effect", "this %s is not edited: it overwrites its input, and %s relies on that",
        "use the layer's result in place of its input, and send the rule again"),
    [HAZARD_ARGUMENT_MISFITS] = LEAVES("argument-misfits", "this %s is not edited: %s",
                                       "name the arguments to keep, as in `$layer.NAME`"),
    [HAZARD_KEYS_CHANGE] =
        WARNS("checkpoint-keys-change", "%s changes the checkpoint keys of %s: %s",
              "convert existing checkpoints before loading them"),
    [HAZARD_TYPE_TEST] = WARNS("type-test", "this test no longer holds for the edited %s layers",
                               "if it should, add their new class to it"),
    [HAZARD_FUSED_BY_NAME] =
        WARNS("type-test", "this hands an edited %s to %s, which may expect that class",
              "check that it takes the new one"),
    [HAZARD_LOST_READ] =
        WARNS("attribute-read", "this method uses `%s` of an edited %s, which %s lacks",
              "change the method before it is called"),
    [HAZARD_UNKNOWN_READ] =
        WARNS("attribute-read",
              "`%s` is read here from an edited %s, which is now of a class that was not submitted",
              "check that the new class has the attribute"),
    [HAZARD_WRITE_TO_WRAPPER] =
        WARNS("attribute-read", "`%s` is now set on the wrapper, and not on the %s inside it",
              "set it on the inner layer"),
    [HAZARD_STALE_OWNER] =
        WARNS("call-bypassed",
              "the %s that holds this %s does not call it in every mode, and goes on as if it were "
              "not edited",
              "pass the new layer to that class's constructor, or switch its fast path off"),
    [HAZARD_OWN_FORWARD_LOST] =
        WARNS("forward-dropped", "%s has a `%s` of its own, which its replacement does not run",
              "match without `subclasses`, or give this class a rule of its own"),
    [HAZARD_RESULT_MUTATED] =
        WARNS("result-mutated", "this overwrites in place what an edited %s now gives, %s",
              "make this operation return a new tensor"),
    [HAZARD_INPUT_MUTATED] =
        WARNS("result-mutated", "an edited %s now overwrites its input, which is used again here",
              "leave that layer out of the match"),
    [HAZARD_MAY_LOSE_IN_PLACE] = WARNS("in-place-effect",
                                       "an edited %s no longer overwrites its input, which in some "
                                       "configurations may be the value that is read here",
                                       "if the code relies on that, use the layer's result here"),
    [HAZARD_CALL_BYPASSED] = WARNS(
        "call-bypassed",
        "`%s` is used here in place of a call of an edited %s, so the new operation does not run",
        "add the operation here by hand if it should"),
    [HAZARD_WRAPPER_INITIALISED] =
        WARNS_OF_SOURCE("wrapper-initialised",
                        "this also reaches the layers that %s adds, and may undo how they start",
                        "skip them here, or initialise them again afterwards"),
    [HAZARD_NOT_SCRIPTABLE] =
        WARNS_OF_SOURCE("not-scriptable", "torch.jit.script may refuse the adapter for this %s: %s",
                        "if the network is scripted, check it, and adjust the adapter by hand"),
    [HAZARD_NOT_COMPILABLE] =
        WARNS("not-scriptable",
              "this %s has a hook or a `__call__` of its own, so the new operation runs in "
              "`__call__`, and the network raises an error in TorchScript and in graph mode",
              "add `function` to the match, to edit the calls instead"),
    [HAZARD_UNDECIDED_CALL] =
        LEAVES("undecided-match", "%s: left as it is: %s", "edit it by hand, or pick it by `node`"),
    [HAZARD_CALL_NOT_EDITED] = LEAVES("call-not-edited", "%s: left as it is: %s", NULL),
    [HAZARD_CALL_LOSES_IN_PLACE] =
        LEAVES("in-place-effect", "%s: left as it is: `%s` changes its input in place, and %s",
               "assign the result and read that instead"),
    [HAZARD_CALL_RESULT_MUTATED] =
        WARNS("result-mutated", "%s: the new result is then changed in place by `%s` on line %u",
              "make that operation out of place if the result is needed elsewhere "
              "or by the backward pass"),
    [HAZARD_CALL_READS_MUTATED] = WARNS(
        "result-mutated", "%s: this changes the result of `%s` in place before the rule reads it",
        "make this operation out of place"),
    [HAZARD_CALL_INPUT_MUTATED] =
        WARNS("result-mutated", "%s: this now changes its input in place, and %s uses that",
              "leave this site out of the match"),
    [HAZARD_CALL_CHANGES_KEYS] =
        WARNS("checkpoint-keys-change", "%s: the checkpoint keys under `%s` change",
              "convert existing checkpoints before loading them"),
    [HAZARD_TEST_IN_VARIABLE] =
        WARNS("test-in-variable",
              "%s: this test is kept in a variable, from which torch.jit.script "
              "cannot tell that a value is not None",
              "if the model is scripted, write the test out again"),
    [HAZARD_NEEDS_LAMBDA] =
        WARNS("needs-lambda",
              "%s: no temporary can stand here, so a lambda evaluates the operands "
              "once; torch.jit.script and graph mode may refuse it",
              "give the operand a statement of its own"),
    [HAZARD_FUSED_LAYER_USED] =
        WARNS("fused-layer-used", "%s: `%s` is fused, and %s still expects it as it was",
              "neither the constructor nor the forward pass runs that code; check its callers"),
    [HAZARD_STALE_ANNOTATION] = WARNS(
        "stale-annotation", "%s: the function now returns another type than this annotation says",
        "change it, or torch.jit.script will refuse the function"),
};

void call_hazard_report(Rewrite *rewrite, Hazard hazard, const Unit *unit, Span span, ...)
{
    va_list arguments;
    va_start(arguments, span);
    diag_vreport(rewrite->comp, &hazards[hazard].kind, unit->file, span, arguments);
    va_end(arguments);
}
