openapi: 3.1.0
info:
  title: Graft
  version: 0.1.0
  summary: Compilation as a service for Python source.
  description: |
    Rewrites MindSpore and PyTorch models by rule, and compiles GraphScope Pregel and PIE classes.
    The source is parsed and never run.

    Text is UTF-8. In a request, a null counts as absent and an unknown key is a 400. Any body may
    have `Content-Encoding: gzip`. Replies may gain fields. Every GET route also answers HEAD. Every
    response has an `X-Request-Id`, which is the request's own if it sent one of up to 64 letters,
    digits and the marks `-_.:@`.
servers:
  - url: http://127.0.0.1:8484
security:
  - {}
  - token: []

paths:
  /rewrite:
    post:
      operationId: rewrite
      summary: Edit model source by rule
      description: |
        Each of `RewriteOptions` may be given in the query string instead of the body, with lists
        and objects as JSON. `Accept` asks for one artifact in place of the JSON reply, and adds
        what that needs to `emit`.
      parameters:
        - $ref: "#/components/parameters/filename"
        - $ref: "#/components/parameters/cacheControl"
      requestBody:
        description: A tar archive is known whatever its type. Any other type is read as JSON.
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                source: {$ref: "#/components/schemas/Source"}
                filename: {$ref: "#/components/schemas/Filename"}
                files: {$ref: "#/components/schemas/Files"}
                options: {$ref: "#/components/schemas/RewriteOptions"}
              oneOf: &source-or-files
                - {required: [source], properties: {source: {type: string}}}
                - {required: [files], properties: {files: {type: object}}}
            example:
              filename: net.py
              source: |
                from torch import nn

                class Net(nn.Module):
                    def __init__(self):
                        super().__init__()
                        self.act = nn.ReLU()

                    def forward(self, x):
                        return self.act(x)
              options:
                rules: [{match: {type: nn.ReLU}, replace: {layer: nn.GELU()}}]
                emit: [code, diff, graph, dot, table]
          text/x-python: &any-text {schema: {description: The source itself.}}
          text/plain: *any-text
          application/x-tar:
            schema: {description: "An archive, whose `.py` files are the job's. It may hold no link."}
          multipart/form-data: &form
            schema: {$ref: "#/components/schemas/Form"}
      responses:
        "200":
          description: The result, in the same bytes whether it was computed or cached.
          headers: &cache-status
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RewriteReply"}
            text/x-diff: &text {schema: {type: string}}
            text/x-python: *text
            text/vnd.graphviz: *text
        "400": &malformed {$ref: "#/components/responses/Malformed"}
        "401": &unauthorized {$ref: "#/components/responses/Unauthorized"}
        "403": &foreign-site {$ref: "#/components/responses/ForeignSite"}
        "406": &not-acceptable {$ref: "#/components/responses/NotAcceptable"}
        "408": &too-slow {$ref: "#/components/responses/TooSlow"}
        "413": &too-large {$ref: "#/components/responses/TooLarge"}
        "422": &uncompilable {$ref: "#/components/responses/Uncompilable"}
        "429": &rate-limit {$ref: "#/components/responses/RateLimit"}
        "503": &unavailable {$ref: "#/components/responses/Unavailable"}

  /udf/compile:
    post:
      operationId: compileUdf
      summary: Compile a Pregel or PIE class
      description: |
        The source is a module or a notebook cell. Each of `UdfOptions` may be given in the query
        string instead of the body, with objects as JSON. `Accept` asks for the Cython or the
        bundle in place of the JSON reply.
      parameters:
        - $ref: "#/components/parameters/filename"
        - $ref: "#/components/parameters/cacheControl"
      requestBody:
        description: Any type that is not listed is read as JSON.
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                source: {$ref: "#/components/schemas/Source"}
                filename: {$ref: "#/components/schemas/Filename"}
                files: {$ref: "#/components/schemas/Files"}
                options: {$ref: "#/components/schemas/UdfOptions"}
              oneOf: *source-or-files
            example:
              source: |
                @pregel(vd_type="int64", md_type="int64")
                class Seven:
                    @staticmethod
                    def Init(v, context):
                        v.set_value(7)

                    @staticmethod
                    def Compute(messages, v, context):
                        v.vote_to_halt()
          text/x-python: *any-text
          text/plain: *any-text
          multipart/form-data: *form
      responses:
        "200":
          description: The result, in the same bytes whether it was computed or cached.
          headers: *cache-status
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UdfReply"}
            text/x-cython: *text
            application/zip: {}
        "400": *malformed
        "401": *unauthorized
        "403": *foreign-site
        "406": *not-acceptable
        "408": *too-slow
        "413": *too-large
        "422": *uncompilable
        "429": *rate-limit
        "503": *unavailable

  /artifacts/{key}/{name}:
    get:
      operationId: getArtifact
      summary: Fetch a file that a reply lists
      parameters:
        - {name: key, in: path, required: true, schema: {$ref: "#/components/schemas/Sha256"}}
        - {name: name, in: path, required: true, schema: {type: string, minLength: 1}}
        - {name: If-None-Match, in: header, schema: {type: string}}
      responses:
        "200":
          description: The bytes, which never change, in the artifact's media type.
          headers: &etag
            ETag:
              description: The artifact's `sha256`, in quotes.
              required: true
              schema: {type: string}
          content:
            "*/*": {}
        "304":
          description: The client has these bytes.
          headers: *etag
        "401": *unauthorized
        "403": *foreign-site
        "404":
          description: There is no such artifact, or it was evicted.
          content: &problem
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
        "429": *rate-limit
        "503": *unavailable

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/Well"}
        "503": *unavailable

  /readyz:
    get:
      operationId: getReadiness
      summary: Whether the server can compile
      security: []
      responses:
        "200": {$ref: "#/components/responses/Well"}
        "503": *unavailable

  /packs:
    get:
      operationId: listPacks
      summary: 'The packs, which `{"use": NAME}` puts in place of a rule'
      responses:
        "200":
          description: In the order of their names.
          content:
            application/json:
              schema:
                type: object
                required: [packs]
                properties:
                  packs: {type: array, items: {$ref: "#/components/schemas/Pack"}}
        "401": *unauthorized
        "403": *foreign-site
        "429": *rate-limit
        "503": *unavailable

  /packs/{name}:
    get:
      operationId: getPack
      summary: A pack's file, to read or to copy and change
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}, example: fuse-conv-bn}
      responses:
        "200":
          description: The file as it is written, with `rules` and without `name`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Pack"}
        "401": *unauthorized
        "403": *foreign-site
        "404": {description: There is no such pack., content: *problem}
        "429": *rate-limit
        "503": *unavailable

  /version:
    get:
      operationId: getVersion
      summary: The versions of the product, its parser and its formats, and its limits
      responses:
        "200":
          description: Replicas share results only if `compiler` and `parser` are the same.
          content:
            application/json:
              schema:
                type: object
                required: [product, version, compiler, parser, formats, limits]
                properties:
                  product: {const: graft}
                  version: {type: string}
                  compiler: {type: string, description: A hash of the server's sources and tables.}
                  parser: {type: string, description: The version of CPython.}
                  formats: {type: object, additionalProperties: {type: integer}}
                  limits:
                    type: object
                    required: [body_size, file_size, files, answer_seconds]
                    properties:
                      body_size: {type: integer}
                      file_size: {type: integer}
                      files: {type: integer}
                      answer_seconds:
                        description: The longest that a job can wait in the queue and then run.
                        type: number
        "401": *unauthorized
        "403": *foreign-site
        "429": *rate-limit
        "503": *unavailable

  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      responses:
        "200": {description: The text format., content: {text/plain: *text}}
        "401": *unauthorized
        "403": *foreign-site
        "429": *rate-limit
        "503": *unavailable

  /openapi.yaml:
    get:
      operationId: getSpecification
      summary: This document
      security: []
      responses:
        "200": {description: OpenAPI 3.1., content: {application/yaml: {}}}
        "503": *unavailable

  /:
    get:
      operationId: getIndex
      summary: A page to try the server on, or a list of the routes
      security: []
      responses:
        "200":
          description: The page if `Accept` prefers HTML, as a browser's does.
          content: {text/plain: *text, text/html: *text}
        "503": *unavailable

  /page/{name}:
    get:
      operationId: getPageFile
      summary: A script, style or example of the page. The names may change in any release
      security: []
      parameters:
        - {name: name, in: path, required: true, schema: {type: string, minLength: 1}}
      responses:
        "200": {description: The file., content: {"*/*": {}}}
        "404": {description: There is no such file., content: *problem}
        "503": *unavailable

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server was started with `--tokens`.

  parameters:
    filename:
      name: filename
      in: query
      description: The path of a `text/x-python` or `text/plain` body. Refused with any other.
      schema: {$ref: "#/components/schemas/Path"}
    cacheControl:
      name: Cache-Control
      in: header
      description: With `no-cache`, the result is computed from scratch.
      schema: {type: string}

  headers:
    Cache-Status:
      description: Whether a worker ran for this request (RFC 9211).
      required: true
      schema: {type: string, enum: ["graft; hit", "graft; fwd=miss"]}
    Retry-After:
      description: Seconds.
      required: true
      schema: {type: integer, minimum: 1}

  responses:
    Well:
      description: It is.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {const: ok}}}
    Malformed:
      description: The body, a path or an option is malformed.
      content: *problem
    Unauthorized:
      description: The bearer token is missing or wrong.
      content: *problem
    ForeignSite:
      description: A server with no tokens got another site's `Origin`, or a foreign `Host`.
      content: *problem
    NotAcceptable:
      description: The result has no form that `Accept` allows.
      content: *problem
    TooSlow:
      description: The body did not arrive within `--client-timeout`.
      content: *problem
    TooLarge:
      description: Past a limit on size, which `detail` names with its flag.
      content: *problem
    Uncompilable:
      description: |
        The source cannot be compiled as asked, or is past a limit of depth, time or memory, or a
        bare artifact would be incomplete.
      content: *problem
    RateLimit:
      description: The client is past its rate limit.
      headers: &retry-after
        Retry-After: {$ref: "#/components/headers/Retry-After"}
      content: *problem
    Unavailable:
      description: The server is full or stopping, or a worker died on the job.
      headers: *retry-after
      content: *problem

  schemas:
    Sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
    Path:
      description: Relative, with `/` between folders and no `..`. `pkg/a.py` is the module `pkg.a`.
      type: string
      minLength: 1
      maxLength: 1024
    Source: {type: [string, "null"], description: The text of one file.}
    Filename:
      description: The path of `source`.
      default: source.py
      anyOf: [{$ref: "#/components/schemas/Path"}, {type: "null"}]
    Files:
      description: Texts by path.
      type: [object, "null"]
      minProperties: 1
      additionalProperties: {type: string}
    Form:
      type: object
      properties:
        source:
          description: A part for each file, named by its filename. One alone is answered as `source` is.
          type: array
          items: &file {type: string, format: binary}
        files:
          description: The same, but always answered as `files` is.
          type: array
          items: *file
        options: {type: string, contentMediaType: application/json}
    Strings:
      description: One string, or a list of them.
      type: [string, array, "null"]
      items: {type: string}
    Flag: {type: [boolean, "null"], default: false}
    Strict:
      description: Turns warnings into a 422.
      $ref: "#/components/schemas/Flag"

    RewriteOptions:
      type: [object, "null"]
      additionalProperties: false
      properties:
        rules:
          description: Edits, applied in order. Each sees the result of those before it.
          type: [array, "null"]
          maxItems: 1000
          items: {$ref: "#/components/schemas/Rule"}
        style:
          description: |
            `patch` changes only the text that an edit needs. `flat` also gives entry functions one
            operation a statement. `opt` keeps the source and adds flat, edited `NetOpt(obj)` classes.
          enum: [patch, flat, opt, null]
          default: patch
        emit:
          default: [code, diff]
          anyOf:
            - &form-of-result {enum: [code, diff, graph, dot, table]}
            - {type: [array, "null"], items: *form-of-result}
        framework:
          description: By default, from the imports.
          enum: [mindspore, torch, python, null]
        class:
          description: Globs for the classes to work on. By default, all.
          $ref: "#/components/schemas/Strings"
        entry:
          description: Globs for the functions and methods to graph and flatten.
          default: [construct, forward]
          $ref: "#/components/schemas/Strings"
        context:
          description: Paths among `files` that are read to resolve names, and never edited.
          $ref: "#/components/schemas/Strings"
        line_length:
          description: Changed and new statements are laid out for this width. Without it, no line is wrapped.
          type: integer
          minimum: 1
        isort:
          description: The settings of isort, by its own names, that say where a new import stands.
          type: object
          additionalProperties: false
          properties:
            known_first_party: {$ref: "#/components/schemas/Strings"}
            known_third_party: {$ref: "#/components/schemas/Strings"}
            combine_as_imports: {$ref: "#/components/schemas/Flag"}
            force_single_line: {$ref: "#/components/schemas/Flag"}
            force_sort_within_sections: {$ref: "#/components/schemas/Flag"}
            order_by_type: {$ref: "#/components/schemas/Flag"}
        partial:
          description: Gives a bare artifact even if the result is not `complete`.
          $ref: "#/components/schemas/Flag"
        fold:
          description: Drops branches whose test is provably constant.
          $ref: "#/components/schemas/Flag"
        strict: {$ref: "#/components/schemas/Strict"}
    Pack:
      type: object
      required: [summary, keeps_meaning]
      properties:
        name: {type: string}
        summary: {type: string}
        keeps_meaning:
          description: Whether the result computes what the original did; `eval` in evaluation mode.
          enum: [always, eval, "no"]
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
    Rule:
      description: A match and exactly one action, or `use` alone.
      type: object
      additionalProperties: false
      anyOf: [{required: [match]}, {required: [use]}]
      properties:
        use: {type: [string, "null"], description: The name of a pack.}
        weights:
          description: Templates for the new layer's parameters, by name. Only a client evaluates them.
          type: [object, "null"]
          minProperties: 1
          additionalProperties: {type: string}
        framework:
          description: Applies the rule only to the files of this framework.
          enum: [torch, mindspore, python, null]
        match: {$ref: "#/components/schemas/Match"}
        replace: {$ref: "#/components/schemas/Addition"}
        insert_after: {$ref: "#/components/schemas/Addition"}
        insert_before:
          type: [object, "null"]
          additionalProperties: false
          properties:
            layer: {$ref: "#/components/schemas/Template"}
            call: {$ref: "#/components/schemas/Template"}
            name: {type: [string, "null"]}
            index:
              description: The input to act on.
              anyOf: [{$ref: "#/components/schemas/Count"}, {const: all}]
        erase: {enum: [true, null]}
        set_args:
          description: Templates by parameter name. A null removes the argument.
          type: [object, "null"]
          minProperties: 1
          additionalProperties: {type: [string, number, boolean, "null"]}
        set_input:
          description: Rewires the input `index` to the result of `node`.
          type: [object, "null"]
          additionalProperties: false
          required: [node]
          properties:
            index: {$ref: "#/components/schemas/Count"}
            node: {type: string}
        forbid:
          description: Changes nothing; each match is an error with this message.
          type: [string, "null"]
        find:
          description: Changes nothing; each of the reply's `sites` says what is there.
          enum: [true, null]
        if_named:
          description: Skips the rule unless the text of a file has the name in its `type`.
          $ref: "#/components/schemas/Flag"
        imports:
          description: Import statements that the templates need.
          $ref: "#/components/schemas/Strings"
        expect:
          description: Any other number of matches is a 422.
          type: [object, "null"]
          additionalProperties: false
          properties:
            min: {$ref: "#/components/schemas/Count"}
            max: {$ref: "#/components/schemas/Count"}
    Match:
      description: All the keys that are given must hold.
      type: object
      additionalProperties: false
      properties:
        type:
          description: A layer class, function, operator or method, such as `nn.ReLU`; or a glob.
          $ref: "#/components/schemas/Strings"
        subclasses: {$ref: "#/components/schemas/Flag"}
        attr: {$ref: "#/components/schemas/Strings"}
        class: {$ref: "#/components/schemas/Strings"}
        function: {$ref: "#/components/schemas/Strings"}
        file: {$ref: "#/components/schemas/Strings"}
        args:
          description: Constant arguments by parameter name.
          type: [object, "null"]
          additionalProperties: {type: [string, number, boolean, array, "null"]}
        node: {$ref: "#/components/schemas/Strings"}
        kind:
          anyOf:
            - {$ref: "#/components/schemas/NodeKind"}
            - {type: [array, "null"], items: {$ref: "#/components/schemas/NodeKind"}}
        outermost:
          description: With true, only in a network that no other holds.
          $ref: "#/components/schemas/Flag"
        reused:
          description: With true, only a call of a layer that its class has called further up.
          $ref: "#/components/schemas/Flag"
        inputs:
          description: A match for each input, or null for any.
          type: [array, "null"]
          items:
            anyOf: [{type: "null"}, {$ref: "#/components/schemas/Match"}]
        chain:
          description: Matches that each feed only the next.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/Match"}
        as: {type: [string, "null"], description: Names this match for templates.}
        not:
          description: A match, or several, that must not hold.
          anyOf:
            - {$ref: "#/components/schemas/Match"}
            - {type: [array, "null"], items: {$ref: "#/components/schemas/Match"}}
        pattern: {$ref: "#/components/schemas/Forms"}
        where:
          description: For holes of the pattern, by name, `number`, `tensor` or the forms that fill them.
          type: [object, "null"]
          additionalProperties: {$ref: "#/components/schemas/Forms"}
        like:
          description: The hole whose element type and device the pattern's inner values have.
          type: [string, "null"]
    Forms:
      description: Python with `$name` holes. Of several forms, the first that fits counts.
      anyOf:
        - {$ref: "#/components/schemas/Form"}
        - {type: [array, "null"], minItems: 1, maxItems: 64, items: {$ref: "#/components/schemas/Form"}}
    Form:
      type: [string, object]
      additionalProperties: false
      required: [code]
      properties:
        code: {type: string}
        then:
          description: What a form of the whole pattern makes of the rule's `call`, which is `$0`.
          type: [string, "null"]
        let:
          description: Templates that this form gives to further placeholders.
          type: [object, "null"]
          additionalProperties: {type: string}
    Addition:
      description: A `layer`, built once under the attribute `name`; a `call`; or both.
      type: [object, "null"]
      additionalProperties: false
      properties:
        layer: {$ref: "#/components/schemas/Template"}
        call: {$ref: "#/components/schemas/Template"}
        name: {type: [string, "null"]}
    Template:
      description: One Python expression, with placeholders such as `$0` and `$layer`.
      type: [string, "null"]
    Count: {type: [integer, "null"], minimum: 0}

    RewriteReply:
      type: object
      required: [key, diagnostics, artifacts, changed, rules]
      properties:
        key: &key {$ref: "#/components/schemas/Sha256"}
        diagnostics: &diagnostics {type: array, items: {$ref: "#/components/schemas/Diagnostic"}}
        artifacts: &artifacts {type: array, items: {$ref: "#/components/schemas/Artifact"}}
        changed: {type: boolean}
        complete:
          description: False if a site was left, or a file could not be parsed. The edits are exact.
          type: boolean
        needs: &needs
          description: |
            Dotted names that the analysis wanted to read, and that were not sent. A name may run
            past its module into an attribute. Send those modules as `context`, and ask again.
          type: array
          items: {type: string}
        code: {type: string, description: "For `source`: the whole result, changed or not."}
        files:
          description: "For `files`: the new text of those that changed."
          type: object
          additionalProperties: {type: string}
        diff: {type: string, description: For `git apply` or `patch -p1`.}
        rules:
          type: array
          items:
            type: object
            required: [matches, sites]
            properties:
              matches: {type: integer}
              sites:
                type: array
                items:
                  type: object
                  required: [file, line, column]
                  description: All but the position come only from a `find` rule.
                  properties:
                    file: {type: string}
                    line: {type: integer}
                    column: {type: integer}
                    type: {type: [string, "null"], description: The qualified name.}
                    built:
                      description: For a layer, the call that builds it.
                      type: object
                      properties: {file: {type: string}, line: {type: integer}, column: {type: integer}}
                    class: {type: [string, "null"], description: The class that holds the layer or the call.}
                    attr: {type: [string, "null"], description: The attribute that holds the layer.}
                    function: {type: [string, "null"], description: The function around a call.}
                    args:
                      description: Python text by parameter name, or by hole for a pattern.
                      type: object
                      additionalProperties: {type: string}
        graphs:
          type: array
          items:
            type: object
            required: [file, class, function, nodes]
            properties:
              file: {type: string}
              class: {type: [string, "null"]}
              function: {type: string}
              nodes: &nodes {type: array, items: {$ref: "#/components/schemas/Node"}}
        dot: {type: string, description: The graphs for Graphviz.}
        table: {type: string, description: The graphs as text.}
    Node:
      type: object
      required: [name, kind, type, code, line, inputs, users, children]
      properties:
        name: {type: string}
        kind: {$ref: "#/components/schemas/NodeKind"}
        type: {type: [string, "null"], description: The resolved qualified name.}
        code: {type: string}
        file: {type: string}
        line: {type: integer}
        inputs: {type: array, items: {type: string}}
        users: {type: array, items: {type: string}}
        children: *nodes
    NodeKind:
      enum: [Input, Output, CallCell, CallPrimitive, CallFunction, CallMethod, MathOps, Tree,
             CellContainer, ControlFlow, Python]

    UdfOptions:
      type: [object, "null"]
      additionalProperties: false
      properties:
        class: {type: [string, "null"], description: "By default, the only one."}
        model: {enum: [pregel, pie, null], description: "By default, from the decorator."}
        vd_type: &engine-type
          description: A type as Python or GraphScope spells it. By default, from the decorator, else inferred.
          type: [string, "null"]
        md_type: *engine-type
        schema:
          description: The graph's properties, which getters are then checked against.
          type: [object, "null"]
          additionalProperties: false
          properties:
            vertex: {$ref: "#/components/schemas/Labels"}
            edge: {$ref: "#/components/schemas/Labels"}
        strict: {$ref: "#/components/schemas/Strict"}
    Labels:
      description: For each label, its properties as pairs of a name and a type.
      type: [object, "null"]
      additionalProperties:
        type: array
        items: {type: array, items: {type: string}, minItems: 2, maxItems: 2}
    UdfReply:
      type: object
      required: [key, diagnostics, artifacts, code, module, class, model, vd_type, md_type, interface]
      properties:
        key: *key
        diagnostics: *diagnostics
        artifacts: *artifacts
        code: {type: string, description: The Cython.}
        module: {type: string, description: Named after all that the bundle holds.}
        class: {type: string}
        model: {enum: [pregel, pie]}
        vd_type: {type: string}
        md_type: {type: string}
        interface:
          description: How to call the program and read its result. docs/bundles.md has the types.
          type: object
          required: [value, vd_type, parameters, aggregates, threads]
          properties:
            value: {type: [string, object]}
            vd_type: {type: string}
            parameters:
              type: object
              additionalProperties:
                type: object
                required: [type, required]
                properties:
                  type: {type: [string, object]}
                  required: {type: boolean}
            aggregates: {type: boolean}
            threads: {type: boolean}

    Artifact:
      type: object
      required: [name, url, media_type, size, sha256]
      properties:
        name: {type: string}
        url: {type: string, description: A path on this server.}
        media_type: {type: string}
        size: {type: integer}
        sha256: {$ref: "#/components/schemas/Sha256"}
    Diagnostic:
      type: object
      required: [severity, code, message, file, line, column, end_line, end_column, hint]
      properties:
        severity: {enum: [error, warning, note]}
        code: {type: string, description: "A stable word, such as `syntax-error`."}
        message: {type: string}
        file: {type: [string, "null"]}
        line: &position
          description: Positions start at 1 and count characters.
          type: [integer, "null"]
          minimum: 1
        column: *position
        end_line: *position
        end_column: *position
        hint: {type: [string, "null"]}
        sites:
          description: Of a rewrite's warning or note, every place that has this cause. The first is the diagnostic's own.
          type: array
          items:
            type: object
            required: [file, line, column, end_line, end_column]
            properties:
              file: {type: string}
              line: *position
              column: *position
              end_line: *position
              end_column: *position
    Problem:
      description: RFC 9457.
      type: object
      required: [type, title, status, code, detail, diagnostics]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code:
          enum: [malformed-request, bad-option, bad-path, unauthorized, foreign-site, not-found,
                 method-not-allowed, not-acceptable, too-slow, too-large, uncompilable, incomplete,
                 time-limit, memory-limit, rate-limit, overloaded, worker-died, not-ready]
        detail: {type: string}
        diagnostics: *diagnostics
        needs: *needs
