openapi: 3.1.0
info: {title: Graft, version: 0.1.0}
paths: {}
