#include "compiler/rewrite/state/hazards.h"

const DiagnosticKind layer_messages[LAYERS_MESSAGE_COUNT] = {
    [LAYERS_UNKNOWN_ARGUMENT] = {SEVERITY_ERROR, "unknown-argument",
                                 "%s.set_args: %s has no parameter `%s`"},

    [LAYERS_UNDECIDED_ARGUMENTS] = {SEVERITY_WARNING, "undecided-match",
                                    "this %s is not edited: its `%s` is not a known constant",
                                    "send the code that passes the argument, or match by `attr` "
                                    "or `class`",
                                    .is_omission = true},
    [LAYERS_UNDECIDED_ATTRIBUTE] = {SEVERITY_WARNING, "undecided-match",
                                    "this %s is not edited: the name of the attribute that holds "
                                    "it is computed",
                                    "match by `class` or `args`, or edit it by hand",
                                    .is_omission = true},
    [LAYERS_UNDECIDED_CHAIN] = {SEVERITY_WARNING, "undecided-match",
                                "the chain that starts at this %s is not edited: whether its "
                                "layers run one after another is decided at run time",
                                "list the layers side by side, or edit them by hand",
                                .is_omission = true},
    [LAYERS_COMPUTED_CLASS] = {SEVERITY_WARNING, "undecided-match",
                               "this picks a class by a name that is not known, and may give one "
                               "that the rule matches; it is not edited",
                               "look the class up in a dict, or change the name that is passed",
                               .is_omission = true},
    [LAYERS_NOT_FOLLOWED] = {SEVERITY_WARNING, "undecided-match",
                             "this call, and perhaps later ones in this file, was not followed "
                             "(%s), so layers that it builds may not be edited",
                             "check them by hand, or send fewer files at a time",
                             .is_omission = true},
    [LAYERS_NEVER_BUILT] = {SEVERITY_WARNING, "undecided-match",
                            "%s is named here, but the submitted code never builds it from here; "
                            "it is not edited",
                            "send the code that builds the layer, or edit this by hand",
                            .is_omission = true},
    [LAYERS_CLASS_ESCAPES] = {SEVERITY_WARNING, "class-escapes",
                              "%s is handed to %s, which was not submitted; the layers that it "
                              "builds are not edited",
                              "send the file that defines it too, in `files`", .is_omission = true},
    [LAYERS_CLASS_NOT_FOLLOWED] = {SEVERITY_WARNING, "undecided-match",
                                   "%s is handed to %s, which costs too much to follow again; the "
                                   "layers that it builds from here may not be edited",
                                   "check them by hand, or send fewer files at a time",
                                   .is_omission = true},
    [LAYERS_CLASS_GOES_OUTSIDE] = {SEVERITY_WARNING, "class-escapes",
                                   "this hands %s to whatever an outside caller passes; the "
                                   "layers which that builds are not edited",
                                   "send the calling code too, in `files`", .is_omission = true},
    [LAYERS_BUILT_INSIDE] = {SEVERITY_WARNING, "built-by-framework",
                             "%s builds %s inside the framework, where no edit reaches it",
                             "change it through this layer's arguments, or swap it on the built "
                             "network",
                             .is_omission = true},
    [LAYERS_BUILT_BY_NAME] = {SEVERITY_WARNING, "built-by-framework",
                              "%s %s %s from its argument `%s`, where no edit reaches it",
                              "write the layer in place of its name, and send the rule again",
                              .is_omission = true},
    [LAYERS_SHARED_SITE] = {SEVERITY_WARNING, "shared-site",
                            "this %s is not edited: the same expression also builds layers that "
                            "must stay as they are",
                            "build the layers to be edited in an expression of their own",
                            .is_omission = true},
    [LAYERS_SHARED_LINK] = {SEVERITY_WARNING, "shared-site",
                            "the chain that holds this %s is not edited: the layer is also used "
                            "outside it",
                            "build the chain's layers in an expression of their own",
                            .is_omission = true},
    [LAYERS_BREAKS_READ] = {SEVERITY_WARNING, "attribute-read",
                            "the %s of %s is not edited: `%s` is read from it here, and %s has "
                            "no such attribute",
                            "remove the read, or leave the layer out of the match",
                            .is_omission = true},
    [LAYERS_LOSES_IN_PLACE] = {SEVERITY_WARNING, "in-place-effect",
                               "the %s of %s is not edited: it overwrites its input, and the code "
                               "here relies on that",
                               "use the layer's result in place of its input, and send the rule "
                               "again",
                               .is_omission = true},
    [LAYERS_ALREADY_THERE] =
        {SEVERITY_WARNING, "already-there",
         "this call of %s already has what the rule inserts, so it does not get it again",
         "if it is part of the model and should run twice, add the second by hand",
         .is_omission = true},
    [LAYERS_CANNOT_EDIT] = {SEVERITY_WARNING, "cannot-edit", "this %s is not edited: %s",
                            "edit it by hand, or leave it out of the match", .is_omission = true},

    [LAYERS_KEYS_CHANGE] = {SEVERITY_WARNING, "checkpoint-keys-change",
                            "the edit of this %s %s checkpoint keys",
                            "convert existing checkpoints before loading them"},
    [LAYERS_TYPE_TEST] = {SEVERITY_WARNING, "type-test",
                          "this test no longer holds for the edited %s layers",
                          "if it should, add their new class to it"},
    [LAYERS_WRAPPED_READ] = {SEVERITY_WARNING, "attribute-read",
                             "`%s` is read here from the %s of %s, which is now wrapped",
                             "make the wrapper forward the attribute, or read it from the inner "
                             "layer"},
    [LAYERS_UNKNOWN_READ] = {SEVERITY_WARNING, "attribute-read",
                             "`%s` is read here from the %s of %s, which is now of a class that "
                             "was not submitted",
                             "check that the new class has the attribute"},
    [LAYERS_RESULT_MUTATED] = {SEVERITY_WARNING, "result-mutated",
                               "this overwrites in place what the edited %s of %s now gives, %s",
                               "make this operation return a new tensor"},
    [LAYERS_INPUT_MUTATED] = {SEVERITY_WARNING, "result-mutated",
                              "the %s of %s now overwrites its input, which is used again here",
                              "leave that layer out of the match"},
    [LAYERS_MAY_LOSE_IN_PLACE] = {SEVERITY_WARNING, "in-place-effect",
                                  "the edited %s of %s no longer overwrites its input, which in "
                                  "some configurations may be the value that is read here",
                                  "if the code relies on that, use the layer's result here"},
    [LAYERS_CALL_BYPASSED] = {SEVERITY_WARNING, "call-bypassed",
                              "`%s` is used here in place of a call of the %s of %s, so the new "
                              "operation does not run",
                              "add the operation here by hand if it should"},
    [LAYERS_NOT_SCRIPTABLE] =
        {SEVERITY_WARNING, "not-scriptable",
         "torch.jit.script may refuse the adapter for this %s: %s",
         "if the network is scripted, check it, and adjust the adapter by hand"},
    [LAYERS_ARGUMENT_MISFITS] = {SEVERITY_WARNING, "argument-misfits",
                                 "`$args` passes this %s's `%s` to %s, which has no such parameter",
                                 "name the arguments to keep, as in `$layer.NAME`"},
};
