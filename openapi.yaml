openapi: 3.1.0
info:
  title: deskhand
  version: 0.1.0
  description: A Linux desktop and browser that agents drive over HTTP. Clients must tolerate new fields and codes.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
security:
- bearer: []
- header: []
paths:
  /healthz:
    get:
      operationId: Liveness
      summary: Whether the service answers at all.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alive'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /readyz:
    get:
      operationId: Readiness
      summary: 200 once the desktop can be driven, else 503.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alive'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /openapi.yaml:
    get:
      operationId: OpenApi
      summary: This document.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            application/yaml: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /openapi.json:
    get:
      operationId: OpenApiJson
      summary: This document, as JSON.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            application/json: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /docs:
    get:
      operationId: Docs
      summary: This document, as a page to browse.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            text/html: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /:
    get:
      operationId: Page
      summary: The review page.
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            text/html: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /live:
    get:
      operationId: Viewer
      summary: 'The bare viewer of the live desktop, which takes its ticket after a #.'
      parameters: []
      responses:
        '200':
          description: Done.
          content:
            text/html: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /assets/{id}:
    get:
      operationId: Asset
      summary: A file of the pages.
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            '*/*': {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /novnc/{id}:
    get:
      operationId: NoVnc
      summary: A file of noVNC.
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            '*/*': {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      security: []
  /metrics:
    get:
      operationId: Metrics
      summary: Counts and durations, in Prometheus's text format.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            text/plain: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
  /v1/health:
    get:
      operationId: GetHealth
      summary: The machine's version, components, screen and limits.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
  /v1/actions:
    post:
      operationId: Act
      summary: Runs one action.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Envelope'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Envelope'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Action'
      x-feature: by action
  /v1/screenshot:
    get:
      operationId: GetScreenshot
      summary: A picture's bytes, with its frame's id in the header X-Deskhand-Frame.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: scale
        in: query
        required: false
        schema:
          type:
          - number
          - 'null'
          format: double
          description: 0.75 on the desktop and 1 on chromium; above 1 enlarges.
          minimum: 0.01
          maximum: 16
      - name: maxWidth
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Lowers the scale until the picture is no wider than this.
      - name: region
        in: query
        required: false
        schema:
          type: string
          description: x,y,width,height
      - name: clip
        in: query
        required: false
        schema:
          type: string
          description: x,y,width,height
      - name: frame
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: 'The frame that `region` is in: a picture''s `frame.id`, or `screen`.'
      - name: quality
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 100
          description: Gives a JPEG of this quality in place of a PNG.
      - name: keepFrame
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: Leaves the session's frame as it is.
      - name: screen
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/ScreenName'
          - type: 'null'
          description: 'Desktop: a screen''s id, rank or name; by default the primary.'
      - name: cursor
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: 'Desktop: draws the pointer.'
      - name: fullPage
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: 'Chromium: the whole page, not only the viewport.'
      - name: marks
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: Draws each control's ref on the picture.
      - name: window
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
      - name: selector
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
      - name: ref
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
      - name: element
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
      - name: waitMs
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
      - name: tab
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
      - name: target
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other parameters imply, else `desktop`.
      - name: timeoutMs
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
      responses:
        '200':
          description: Done.
          content:
            image/png: {}
            image/jpeg: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
  /v1/providers/anthropic:
    get:
      operationId: DeclareAnthropic
      summary: The tools to give an Anthropic model.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: tool
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/AnthropicTool'
          - type: 'null'
          description: By default the toolset of each target that is on.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Declaration'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
    post:
      operationId: AnswerAnthropic
      summary: Carries out the computer and browser calls of an Anthropic model's turn. The status is 200 even if one fails.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AnthropicResults'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnthropicTurn'
      x-feature: by action
  /v1/providers/openai:
    get:
      operationId: DeclareOpenai
      summary: The tool to give an OpenAI model.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: tool
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/OpenaiTool'
          - type: 'null'
          description: By default `computer`.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Declaration'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
    post:
      operationId: AnswerOpenai
      summary: Carries out the computer calls of an OpenAI model's turn. The status is 200 even if one fails.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OpenaiResults'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OpenaiTurn'
      x-feature: by action
  /v1/providers/gemini:
    get:
      operationId: DeclareGemini
      summary: The tool to give a Gemini model.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: environment
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/GeminiEnvironment'
          - type: 'null'
          description: By default `desktop`.
      - name: api
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/GeminiApi'
          - type: 'null'
          description: By default `generateContent`.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Declaration'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
    post:
      operationId: AnswerGemini
      summary: Carries out the computer calls of a Gemini model's turn. The status is 200 even if one fails.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GeminiResults'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GeminiTurn'
      x-feature: by action
  /v1/sessions:
    post:
      operationId: CreateSession
      summary: Starts a session, which owns its frames.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSession'
      x-feature: machine.read
    get:
      operationId: ListSessions
      summary: Lists the sessions of the token and of its leases, or with machine.review everyone's.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: limit
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (100).
          maximum: 1000
      - name: before
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: An earlier page's `next`.
      - name: run
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: task
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: outcome
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: text
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: A part, in any case, of the id, label, run, task, outcome or metadata, or of a failure's message.
          maxLength: 1000
      - name: empty
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: False leaves out the default sessions that have no action or command.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}:
    get:
      operationId: GetSession
      summary: Describes a session.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
    delete:
      operationId: DeleteSession
      summary: Deletes a session, with its steps, pictures and recordings.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.admin
  /v1/sessions/{id}/end:
    post:
      operationId: FinishSession
      summary: Ends a session.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EndSession'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/score:
    post:
      operationId: SetScore
      summary: Gives a session its score, before or after its end.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewScore'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/notes:
    post:
      operationId: AddNote
      summary: Adds a thought, a failure or other information to a session, as a step.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Step'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewNote'
      x-feature: machine.read or machine.lease
  /v1/sessions/import:
    post:
      operationId: ImportSession
      summary: Stores an export as a session with a new id.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SessionInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/zip:
            schema: {}
      x-feature: machine.admin
  /v1/sessions/{id}/steps:
    get:
      operationId: ListSteps
      summary: A page of a session's steps.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many at most (200). A page of large steps is shorter.
          maximum: 1000
      - name: after
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: A step's id, such as an earlier page's `next`.
      - name: failed
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: Only the steps that failed, were refused or were interrupted.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StepList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/pictures/{name}:
    get:
      operationId: GetPicture
      summary: A picture that a step names.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            image/png: {}
            image/jpeg: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/attachments/{name}:
    get:
      operationId: GetAttachment
      summary: A note's attachment, by its `file`.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            '*/*': {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/script:
    get:
      operationId: GetScript
      summary: The session as steps that point by name, and that check what it read.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Script'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/sessions/{id}/export:
    get:
      operationId: ExportSession
      summary: A zip of the session that opens offline in a browser, and that replay takes.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: format
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/ExportFormat'
          - type: 'null'
      responses:
        '200':
          description: Done.
          content:
            application/zip: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/replay:
    post:
      operationId: RunReplay
      summary: Runs a session's acts again, and stops at the first whose outcome differs.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Replayed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Replay'
          application/zip:
            schema: {}
          multipart/form-data:
            schema:
              type: object
              properties:
                export:
                  contentMediaType: application/zip
                options:
                  $ref: '#/components/schemas/Replay'
      x-feature: by action
  /v1/events:
    get:
      operationId: StreamEvents
      summary: 'Server-sent events: step, logs, session, approval, help and control. Takes Last-Event-ID.'
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: session
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: Only this session's.
      responses:
        '200':
          description: Done.
          content:
            text/event-stream: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
  /v1/recordings:
    get:
      operationId: ListRecordings
      summary: Lists the token's recordings, or with machine.review everyone's.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: limit
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (100).
          maximum: 1000
      - name: before
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: An earlier page's `next`.
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordingList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/recordings/{id}:
    get:
      operationId: GetRecording
      summary: A recording's bytes, or a range of them.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: ticket
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: In place of a token.
      responses:
        '200':
          description: Done.
          content:
            video/webm: {}
            video/mp4: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/recordings/{id}/frames:
    get:
      operationId: GetFrames
      summary: Evenly spaced pictures of a recording.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: count
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (6).
          maximum: 12
      - name: maxWidth
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 16
          description: The pictures' largest width (960).
          maximum: 8192
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Frames'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read or machine.lease
  /v1/recordings/{id}/tickets:
    post:
      operationId: CreateRecordingTicket
      summary: A short-lived link to a recording, for a player that can send no token.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRecordingTicket'
      x-feature: machine.read or machine.lease
  /v1/live/tickets:
    post:
      operationId: CreateLiveTicket
      summary: A short-lived link to the bare viewer.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLiveTicket'
      x-feature: machine.read
  /v1/live:
    get:
      operationId: WatchLive
      summary: A WebSocket with the desktop in VNC's protocol.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: ticket
        in: query
        required: false
        schema:
          type:
          - string
          - 'null'
          description: In place of a token. It decides the mode.
      - name: mode
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/LiveMode'
          - type: 'null'
      - name: notes
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: Also sends text messages that say what the agent does.
      responses:
        '101':
          description: Done.
          content: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.read
  /mcp:
    post:
      operationId: Mcp
      summary: MCP over Streamable HTTP, without MCP sessions.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json: {}
            text/event-stream: {}
        default:
          description: A JSON-RPC error. If deskhand refused the request, its data is an Error.
          content:
            application/json: {}
      requestBody:
        content:
          application/json:
            schema: {}
      x-feature: by action
  /v1/tokens:
    post:
      operationId: CreateToken
      summary: Makes a token, and gives it this once.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MadeToken'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewToken'
      x-feature: machine.admin
    get:
      operationId: ListTokens
      summary: Lists the tokens that were made here.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.admin
  /v1/tokens/{id}:
    delete:
      operationId: RevokeToken
      summary: Revokes a token, by its id or name, and ends its calls, streams, commands and sessions.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.admin
  /v1/secrets/{id}:
    put:
      operationId: PutSecret
      summary: Sets a secret that agents can enter by name. It takes an admin, or the maker of the machine's lease.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SecretInfo'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSecret'
      x-feature: machine.lease
    delete:
      operationId: DeleteSecret
      summary: Deletes a secret.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.lease
  /v1/secrets:
    get:
      operationId: ListSecrets
      summary: Lists the secrets that the token may enter or change, without their values.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SecretList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: by action
  /v1/abort:
    post:
      operationId: Abort
      summary: Cancels the acts and waits that run or are queued, and lets go of what is held.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stopped'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.drive
  /v1/control:
    get:
      operationId: GetControl
      summary: Who holds the machine.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Control'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.supervise
    post:
      operationId: SetControl
      summary: Gives the machine to a person, which aborts what runs, or back to the agent.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ControlGiven'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GiveControl'
      x-feature: machine.supervise
  /v1/approvals:
    get:
      operationId: ListApprovals
      summary: Lists the pending approvals and calls for help.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ApprovalList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.supervise
  /v1/approvals/{id}:
    get:
      operationId: GetApproval
      summary: Describes an approval.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Approval'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.supervise
    post:
      operationId: AnswerApproval
      summary: Answers an approval, or changes its answer.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Approval'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GiveAnswer'
      x-feature: machine.supervise
  /v1/approvals/{id}/picture:
    get:
      operationId: GetApprovalPicture
      summary: The screen as it was when a pending approval was asked for.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            image/jpeg: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.supervise
  /v1/token:
    get:
      operationId: GetOwnToken
      summary: The asking token's name and features. It answers on a leased machine too.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OwnToken'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: by action
  /v1/reset:
    post:
      operationId: ResetMachine
      summary: Ends all that the desktop's user runs, restores its home, and answers when the desktop is ready.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WasReset'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Reset'
      x-feature: machine.admin
  /v1/clean:
    post:
      operationId: CleanMachine
      summary: Closes all windows, and empties the browser, the Downloads folder and the clipboard.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Cleaned'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.drive
  /v1/snapshots:
    post:
      operationId: SaveSnapshot
      summary: Closes the browser, and saves the home under a name.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Snapshot'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewSnapshot'
      x-feature: machine.admin
    get:
      operationId: ListSnapshots
      summary: Lists the snapshots.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SnapshotList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.lease
  /v1/snapshots/{id}:
    get:
      operationId: GetSnapshot
      summary: A snapshot, as a gzipped tar.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/gzip: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.admin
    put:
      operationId: PutSnapshot
      summary: Stores a gzipped tar as a snapshot.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Snapshot'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/gzip:
            schema: {}
      x-feature: machine.admin
    delete:
      operationId: DeleteSnapshot
      summary: Deletes a snapshot.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.admin
  /v1/machines:
    get:
      operationId: ListMachines
      summary: Lists the machines, and whether each is well and leased.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MachineList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.lease
  /v1/leases:
    post:
      operationId: CreateLease
      summary: Gives a clean machine to one caller alone.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Lease'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLease'
      x-feature: machine.lease
    get:
      operationId: ListLeases
      summary: Lists the token's leases.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LeaseList'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.lease
  /v1/leases/{id}/renew:
    post:
      operationId: RenewLease
      summary: Extends a lease. It takes the token that made the lease, or the lease's own.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Lease'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Renewal'
      x-feature: by action
  /v1/leases/{id}:
    delete:
      operationId: EndLease
      summary: Revokes a lease's tokens, and its machine then resets itself. It takes the token that made the lease, or the lease's own.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Removed'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: by action
  /v1/exec:
    post:
      operationId: RunCommand
      summary: Runs a shell command. The status is 200 whatever its exit code.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Envelope'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Envelope'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Exec'
      x-feature: exec.machine
  /v1/exec/{id}:
    get:
      operationId: GetJob
      summary: A background command's state and output so far.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: exec.machine
    delete:
      operationId: CancelJob
      summary: Ends a background command's process group.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: exec.machine
  /v1/files:
    get:
      operationId: GetFile
      summary: A file's bytes, or a folder's listing.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - name: path
        in: query
        required: true
        schema:
          type: string
          description: Inside a granted folder. A relative path starts at the home.
          maxLength: 4096
      - name: recursive
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: 'Deleting: also what a folder holds.'
      - name: offset
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: 'Listing: how many entries to skip.'
      responses:
        '200':
          description: Done.
          content:
            application/octet-stream: {}
            application/json:
              schema:
                $ref: '#/components/schemas/Listing'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.files
    put:
      operationId: PutFile
      summary: Writes a file atomically, making missing folders.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: path
        in: query
        required: true
        schema:
          type: string
          description: Inside a granted folder. A relative path starts at the home.
          maxLength: 4096
      - name: recursive
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: 'Deleting: also what a folder holds.'
      - name: offset
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: 'Listing: how many entries to skip.'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stored'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/octet-stream:
            schema: {}
      x-feature: machine.files
    delete:
      operationId: DeleteFile
      summary: Deletes a file, a link or a folder.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      - name: path
        in: query
        required: true
        schema:
          type: string
          description: Inside a granted folder. A relative path starts at the home.
          maxLength: 4096
      - name: recursive
        in: query
        required: false
        schema:
          type:
          - boolean
          - 'null'
          description: 'Deleting: also what a folder holds.'
      - name: offset
        in: query
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: 'Listing: how many entries to skip.'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deleted'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: machine.files
  /v1/storage-state:
    get:
      operationId: GetStorageState
      summary: Exports cookies and local storage, in Playwright's format.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StorageState'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: exec.machine
    put:
      operationId: PutStorageState
      summary: Adds cookies, local storage and IndexedDB, from Playwright's format.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      - $ref: '#/components/parameters/Key'
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Imported'
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StorageState'
      x-feature: exec.machine
  /v1/cdp:
    get:
      operationId: RelayCdp
      summary: A WebSocket that relays CDP, if the setting `cdp` is on.
      parameters:
      - $ref: '#/components/parameters/Session'
      - $ref: '#/components/parameters/Machine'
      responses:
        '101':
          description: Done.
          content: {}
        default:
          description: Refused or failed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Failure'
      x-feature: exec.machine
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
    header:
      type: apiKey
      in: header
      name: X-Deskhand-Token
  parameters:
    Session:
      name: X-Deskhand-Session
      in: header
      description: A session of this token; by default the token's own.
      schema:
        type: string
    Machine:
      name: X-Deskhand-Machine
      in: header
      description: The machine's name.
      schema:
        type: string
    Key:
      name: Idempotency-Key
      in: header
      description: For 24 hours, the same key and body give the first result.
      schema:
        type: string
  schemas:
    Aborted:
      type: object
      properties:
        action:
          type: string
        session:
          type:
          - string
          - 'null'
          description: Only for those who may see that session.
        sent:
          type:
          - boolean
          - 'null'
          description: Whether any input had gone out. Absent if the call had not ended by the time of this answer.
        typed:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
          description: How many characters had been sent.
        completed:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
          description: How many of a batch's steps had been done.
      required:
      - action
    AccessType:
      oneOf:
      - type: string
        const: full
        description: Never asks.
      - type: string
        const: asks
        description: Asks before the first read, and the first act, in each application.
      - type: string
        const: permissive
        description: Like asks, but the application in front at a token's first call is free.
    Accessibility:
      oneOf:
      - type: string
        const: direct
        description: On the application's own socket.
      - type: string
        const: bus
        description: Over the accessibility bus, which is slower.
      - type: string
        const: none
        description: It is not on the bus, or did not answer.
      description: How the service reaches an application's accessibility tree.
    Acknowledge:
      anyOf:
      - type: boolean
      - type: array
        items:
          type: string
        maxItems: 1000
      description: 'The safety checks that a person has confirmed: `true` for all of the turn''s, or their ids.'
    Action:
      oneOf:
      - $ref: '#/components/schemas/ScreenshotAction'
      - $ref: '#/components/schemas/ReadTextAction'
      - $ref: '#/components/schemas/ReadA11yAction'
      - $ref: '#/components/schemas/ReadSceneAction'
      - $ref: '#/components/schemas/FindAction'
      - $ref: '#/components/schemas/ReadDomAction'
      - $ref: '#/components/schemas/ReadCombinedAction'
      - $ref: '#/components/schemas/WindowsAction'
      - $ref: '#/components/schemas/ScreensAction'
      - $ref: '#/components/schemas/AppsAction'
      - $ref: '#/components/schemas/CursorPositionAction'
      - $ref: '#/components/schemas/TabsAction'
      - $ref: '#/components/schemas/DownloadsAction'
      - $ref: '#/components/schemas/ReadConsoleAction'
      - $ref: '#/components/schemas/ReadNetworkAction'
      - $ref: '#/components/schemas/SecretsAction'
      - $ref: '#/components/schemas/WaitAction'
      - $ref: '#/components/schemas/WaitForTextAction'
      - $ref: '#/components/schemas/WaitForSelectorAction'
      - $ref: '#/components/schemas/RecordAction'
      - $ref: '#/components/schemas/ClickAction'
      - $ref: '#/components/schemas/DoubleClickAction'
      - $ref: '#/components/schemas/RightClickAction'
      - $ref: '#/components/schemas/MoveAction'
      - $ref: '#/components/schemas/DragAction'
      - $ref: '#/components/schemas/ScrollAction'
      - $ref: '#/components/schemas/MouseDownAction'
      - $ref: '#/components/schemas/MouseUpAction'
      - $ref: '#/components/schemas/ReleaseAllAction'
      - $ref: '#/components/schemas/TypeAction'
      - $ref: '#/components/schemas/KeyAction'
      - $ref: '#/components/schemas/KeyDownAction'
      - $ref: '#/components/schemas/KeyUpAction'
      - $ref: '#/components/schemas/FillAction'
      - $ref: '#/components/schemas/FocusAction'
      - $ref: '#/components/schemas/SelectTextAction'
      - $ref: '#/components/schemas/SelectCellsAction'
      - $ref: '#/components/schemas/InvokeMenuAction'
      - $ref: '#/components/schemas/LaunchAppAction'
      - $ref: '#/components/schemas/FocusWindowAction'
      - $ref: '#/components/schemas/MinimizeWindowAction'
      - $ref: '#/components/schemas/MaximizeWindowAction'
      - $ref: '#/components/schemas/RestoreWindowAction'
      - $ref: '#/components/schemas/MoveWindowAction'
      - $ref: '#/components/schemas/CloseWindowAction'
      - $ref: '#/components/schemas/ResizeAction'
      - $ref: '#/components/schemas/ReadClipboardAction'
      - $ref: '#/components/schemas/WriteClipboardAction'
      - $ref: '#/components/schemas/NavigateAction'
      - $ref: '#/components/schemas/NewTabAction'
      - $ref: '#/components/schemas/SwitchTabAction'
      - $ref: '#/components/schemas/CloseTabAction'
      - $ref: '#/components/schemas/EvaluateAction'
      - $ref: '#/components/schemas/DialogAction'
      - $ref: '#/components/schemas/UploadAction'
      - $ref: '#/components/schemas/BatchAction'
      - $ref: '#/components/schemas/SequenceAction'
      discriminator:
        propertyName: action
        mapping:
          screenshot: '#/components/schemas/ScreenshotAction'
          read_text: '#/components/schemas/ReadTextAction'
          read_a11y: '#/components/schemas/ReadA11yAction'
          read_scene: '#/components/schemas/ReadSceneAction'
          find: '#/components/schemas/FindAction'
          read_dom: '#/components/schemas/ReadDomAction'
          read_combined: '#/components/schemas/ReadCombinedAction'
          windows: '#/components/schemas/WindowsAction'
          screens: '#/components/schemas/ScreensAction'
          apps: '#/components/schemas/AppsAction'
          cursor_position: '#/components/schemas/CursorPositionAction'
          tabs: '#/components/schemas/TabsAction'
          downloads: '#/components/schemas/DownloadsAction'
          read_console: '#/components/schemas/ReadConsoleAction'
          read_network: '#/components/schemas/ReadNetworkAction'
          secrets: '#/components/schemas/SecretsAction'
          wait: '#/components/schemas/WaitAction'
          wait_for_text: '#/components/schemas/WaitForTextAction'
          wait_for_selector: '#/components/schemas/WaitForSelectorAction'
          record: '#/components/schemas/RecordAction'
          click: '#/components/schemas/ClickAction'
          double_click: '#/components/schemas/DoubleClickAction'
          right_click: '#/components/schemas/RightClickAction'
          move: '#/components/schemas/MoveAction'
          drag: '#/components/schemas/DragAction'
          scroll: '#/components/schemas/ScrollAction'
          mouse_down: '#/components/schemas/MouseDownAction'
          mouse_up: '#/components/schemas/MouseUpAction'
          release_all: '#/components/schemas/ReleaseAllAction'
          type: '#/components/schemas/TypeAction'
          key: '#/components/schemas/KeyAction'
          key_down: '#/components/schemas/KeyDownAction'
          key_up: '#/components/schemas/KeyUpAction'
          fill: '#/components/schemas/FillAction'
          focus: '#/components/schemas/FocusAction'
          select_text: '#/components/schemas/SelectTextAction'
          select_cells: '#/components/schemas/SelectCellsAction'
          invoke_menu: '#/components/schemas/InvokeMenuAction'
          launch_app: '#/components/schemas/LaunchAppAction'
          focus_window: '#/components/schemas/FocusWindowAction'
          minimize_window: '#/components/schemas/MinimizeWindowAction'
          maximize_window: '#/components/schemas/MaximizeWindowAction'
          restore_window: '#/components/schemas/RestoreWindowAction'
          move_window: '#/components/schemas/MoveWindowAction'
          close_window: '#/components/schemas/CloseWindowAction'
          resize: '#/components/schemas/ResizeAction'
          read_clipboard: '#/components/schemas/ReadClipboardAction'
          write_clipboard: '#/components/schemas/WriteClipboardAction'
          navigate: '#/components/schemas/NavigateAction'
          new_tab: '#/components/schemas/NewTabAction'
          switch_tab: '#/components/schemas/SwitchTabAction'
          close_tab: '#/components/schemas/CloseTabAction'
          evaluate: '#/components/schemas/EvaluateAction'
          dialog: '#/components/schemas/DialogAction'
          upload: '#/components/schemas/UploadAction'
          batch: '#/components/schemas/BatchAction'
          sequence: '#/components/schemas/SequenceAction'
    After:
      type: object
      properties:
        changed:
          type: boolean
        settled:
          type: boolean
          description: False if things were still moving, or the application had not read the input, when `settleMs` ran out.
        window:
          type:
          - string
          - 'null'
          description: The title of the window or page in front.
        dialog:
          type:
          - string
          - 'null'
          description: The title of the dialog in front, or the message of a page's dialog.
        focus:
          type:
          - string
          - 'null'
          description: What has the focus.
        noticed:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'What a person would notice: alerts, dialogs, menus, exceptions and failed requests.'
        url:
          type:
          - string
          - 'null'
      required:
      - changed
      - settled
      description: What was seen after the act.
    Aim:
      type: object
      additionalProperties: false
      properties:
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
      description: A point or an element.
    Alive:
      type: object
      properties:
        ok:
          type: boolean
      required:
      - ok
    Answer:
      oneOf:
      - type: string
        enum:
        - deny
        - 24h
      - type: string
        const: session
        description: This application, for the session.
      - type: string
        const: 1h
        description: Every application, for the session and for an hour.
      - type: string
        const: always
        description: Switches the machine to full access.
    AnthropicQuery:
      type: object
      properties:
        tool:
          anyOf:
          - $ref: '#/components/schemas/AnthropicTool'
          - type: 'null'
          description: By default the toolset of each target that is on.
    AnthropicResults:
      type: object
      properties:
        content:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `content` of the next user message.
        deskhand:
          $ref: '#/components/schemas/TurnOutcome'
      required:
      - content
      - deskhand
    AnthropicTool:
      type: string
      enum:
      - computer_toolset_20260801
      - browser_toolset_20260801
      - computer_20251124
      - computer_20250124
      - computer_20241022
    AnthropicTurn:
      type: object
      additionalProperties: false
      properties:
        content:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `content` of the model's message.
          maxItems: 1000
      required:
      - content
    App:
      type: object
      properties:
        id:
          type: string
          description: The desktop entry's id, or the window class of a running program that has none.
        name:
          type: string
        installed:
          type: boolean
        running:
          type: boolean
        windows:
          type: array
          items:
            type: string
          description: The ids of its open windows.
        accessibility:
          anyOf:
          - $ref: '#/components/schemas/Accessibility'
          - type: 'null'
          description: Only for a running application.
      required:
      - id
      - name
      - installed
      - running
      - windows
    Approval:
      type: object
      properties:
        id:
          type: string
        kind:
          $ref: '#/components/schemas/ApprovalKind'
        app:
          type:
          - string
          - 'null'
          description: The window class.
        window:
          type:
          - string
          - 'null'
          description: The window's title.
        action:
          type: string
        summary:
          type: string
          description: What the agent wants to do, without the text that it would type.
        token:
          type: string
        session:
          type: string
        askedAt:
          type: string
        state:
          $ref: '#/components/schemas/ApprovalState'
        answer:
          anyOf:
          - $ref: '#/components/schemas/Answer'
          - type: 'null'
        message:
          type:
          - string
          - 'null'
        hasPicture:
          type: boolean
      required:
      - id
      - kind
      - action
      - summary
      - token
      - session
      - askedAt
      - state
      - hasPicture
    ApprovalKind:
      oneOf:
      - type: string
        enum:
        - act
        - clipboard
      - type: string
        const: read
        description: An application's tree or text.
      - type: string
        const: shell
        description: Commands, logins and CDP.
      - type: string
        const: files
        description: Writing and deleting files.
      - type: string
        const: help
        description: A call for a person, such as for a captcha.
    ApprovalList:
      type: object
      properties:
        approvals:
          type: array
          items:
            $ref: '#/components/schemas/Approval'
          description: The pending ones, oldest first.
      required:
      - approvals
    ApprovalState:
      oneOf:
      - type: string
        enum:
        - pending
        - allowed
        - denied
      - type: string
        const: done
        description: It needs no answer any more.
    AppsAction:
      description: Lists the installed and the running applications.
      type: object
      properties:
        action:
          type: string
          const: apps
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ArchiveState:
      type: object
      properties:
        pending:
          type: integer
          format: uint64
          minimum: 0
          description: How many sessions and snapshots are still to be stored.
        problem:
          type:
          - string
          - 'null'
          description: Why the last upload failed.
      required:
      - pending
    AskAboutJob:
      type: object
      additionalProperties: false
      properties:
        id:
          type: string
          description: A background command's id, in place of `command`.
          maxLength: 100
        cancel:
          type:
          - boolean
          - 'null'
          description: With `id`, ends that command.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: With `id`, how long to wait for that command to end.
        uri:
          type:
          - string
          - 'null'
        label:
          type:
          - string
          - 'null'
          maxLength: 1000
      required:
      - id
      description: What `execute` takes in place of a command.
    Attachment:
      type: object
      properties:
        name:
          type: string
          description: As the caller gave it.
        file:
          type: string
          description: What its route and an export call it.
        bytes:
          type: integer
          format: uint64
          minimum: 0
      required:
      - name
      - file
      - bytes
    BatchAction:
      description: Runs steps with no other input between them, and stops at the first failure.
      type: object
      properties:
        action:
          type: string
          const: batch
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Action'
          description: Each inherits `target`, `window`, `tab` and `settleMs`.
          minItems: 1
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - steps
      additionalProperties: false
      x-feature: machine.drive
    Bearer:
      type: object
      properties:
        name:
          type: string
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
          description: With those that others include.
      required:
      - name
      - features
    Blocked:
      type: object
      properties:
        host:
          type: string
          description: A name. For a connection that went around the proxy, an address and a port.
        direct:
          type: boolean
          description: Whether it went around the proxy, which is blocked whatever its host.
      required:
      - host
      - direct
      description: What the desktop tried to reach, and could not.
    Button:
      type: string
      enum:
      - left
      - middle
      - right
      - back
      - forward
    Capture:
      anyOf:
      - type: boolean
      - $ref: '#/components/schemas/Shot'
    Change:
      type: object
      properties:
        change:
          $ref: '#/components/schemas/ChangeKind'
        node:
          $ref: '#/components/schemas/NodeInfo'
        after:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The ref of the row above an added one, unless that is the first.
      required:
      - change
      - node
    ChangeKind:
      type: string
      enum:
      - added
      - removed
      - changed
    ChordText:
      type: string
      maxLength: 200
      description: One chord, such as `ctrl+shift+s`, in X11, DOM or everyday spelling and any case.
    Cleaned:
      type: object
      properties:
        durationMs:
          type: integer
          format: uint64
          minimum: 0
        closedWindows:
          type: array
          items:
            type: string
          description: Their titles.
        notes:
          type: array
          items:
            type: string
          description: What was left alone, and why.
      required:
      - durationMs
      - closedWindows
      - notes
    ClickAction:
      description: Clicks a point or an element.
      type: object
      properties:
        action:
          type: string
          const: click
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        count:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 3
        modifiers:
          anyOf:
          - $ref: '#/components/schemas/Modifiers'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    CloseTabAction:
      description: Closes a tab.
      type: object
      properties:
        action:
          type: string
          const: close_tab
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    CloseWindowAction:
      description: Asks a window to close.
      type: object
      properties:
        action:
          type: string
          const: close_window
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Code:
      type: string
      enum:
      - invalid_request
      - frame_required
      - out_of_bounds
      - unsupported
      - unauthorized
      - feature_required
      - key_denied
      - command_denied
      - path_denied
      - app_denied
      - host_denied
      - secret_denied
      - approval_required
      - disabled
      - not_found
      - unknown_machine
      - lease_expired
      - too_large
      - busy
      - no_page
      - dialog_open
      - human_active
      - captcha
      - aborted
      - interrupted
      - restarted
      - conflict
      - no_match
      - ambiguous
      - stale_ref
      - stale_frame
      - not_actionable
      - tree_incomplete
      - focus_changed
      - missed
      - timeout
      - navigation_failed
      - script_error
      - internal
      - unavailable
      description: What went wrong, for programs. Later releases add codes.
    Component:
      type: object
      properties:
        state:
          $ref: '#/components/schemas/ComponentState'
        pid:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        restarts:
          type: integer
          format: uint32
          minimum: 0
      required:
      - state
      - restarts
    ComponentState:
      oneOf:
      - type: string
        enum:
        - running
        - starting
      - type: string
        const: idle
        description: Starts when it is needed.
    ConsoleEntry:
      type: object
      properties:
        level:
          type: string
          description: '`debug`, `log`, `info`, `warning` or `error`.'
        text:
          type: string
        url:
          type:
          - string
          - 'null'
        line:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
      required:
      - level
      - text
    Content:
      oneOf:
      - type: object
        properties:
          type:
            type: string
            const: text
          text:
            type: string
        required:
        - type
        - text
      - type: object
        properties:
          type:
            type: string
            const: image
          mimeType:
            type: string
          data:
            type: string
            description: Base64.
        required:
        - type
        - mimeType
        - data
    Control:
      type: object
      properties:
        holder:
          $ref: '#/components/schemas/Holder'
        by:
          type:
          - string
          - 'null'
          description: The name of the token that took it, unless that was done at the desktop's own keyboard.
        until:
          type:
          - string
          - 'null'
      required:
      - holder
    ControlGiven:
      type: object
      properties:
        holder:
          $ref: '#/components/schemas/Holder'
        by:
          type:
          - string
          - 'null'
          description: The name of the token that took it, unless that was done at the desktop's own keyboard.
        until:
          type:
          - string
          - 'null'
        aborted:
          type: array
          items:
            $ref: '#/components/schemas/Aborted'
          description: The calls that were running or queued, oldest first.
        released:
          type: array
          items:
            type: string
          description: The keys and buttons that earlier calls had left down.
      required:
      - holder
      - aborted
      - released
    Cookie:
      type: object
      properties:
        name:
          type: string
        value:
          type: string
        domain:
          type: string
        path:
          type: string
          default: /
        expires:
          type: number
          format: double
          description: Seconds since 1970; -1 for the browser's session.
          default: -1.0
        httpOnly:
          type: boolean
          default: false
        secure:
          type: boolean
          default: false
        sameSite:
          $ref: '#/components/schemas/SameSite'
          default: Lax
        partitionKey:
          type:
          - string
          - 'null'
          description: The top-level site of a partitioned cookie.
        _crHasCrossSiteAncestor:
          type:
          - boolean
          - 'null'
      required:
      - name
      - value
      - domain
    CursorPositionAction:
      description: Says where the pointer is.
      type: object
      properties:
        action:
          type: string
          const: cursor_position
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    Declaration:
      type: object
      properties:
        tools:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `tools` of a request to the model.
        betas:
          type: array
          items:
            type: string
          description: The beta features that such a request must name.
        parameters:
          type: object
          additionalProperties: true
          description: Other fields that such a request must have.
        display:
          $ref: '#/components/schemas/Size'
          description: The size of the computer tools' pictures.
      required:
      - tools
      - betas
      - parameters
      - display
    Defaults:
      type: object
      additionalProperties: false
      properties:
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
    Deleted:
      type: object
      properties:
        path:
          type: string
        deleted:
          type: boolean
      required:
      - path
      - deleted
    Delivery:
      type: string
      enum:
      - foreground
      - background
    Dialog:
      type: object
      properties:
        type:
          type: string
          description: |-
            A page's is `alert`, `confirm`, `prompt` or `beforeunload`. The browser's is `permission`, `passkey`, `sharing`,
            `login`, `filechooser`, `popup` or `browser`.
        message:
          type: string
        buttons:
          type: array
          items:
            type: string
          description: Only the browser's own have these.
      required:
      - type
      - message
      description: A page's dialog, or one of the browser's own.
    DialogAction:
      description: Answers the open dialog.
      type: object
      properties:
        action:
          type: string
          const: dialog
        accept:
          type:
          - boolean
          - 'null'
          description: By default true.
        text:
          type:
          - string
          - 'null'
          description: The answer to a page's prompt, a button of the browser's, or USER:PASSWORD for a login.
        secret:
          type:
          - boolean
          - 'null'
          description: Keeps the text out of the reply and the journal, and masks it in later steps.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Difference:
      type: object
      properties:
        step:
          type: string
          description: The recorded step's id.
        action:
          type: string
        field:
          type: string
          description: What differs, such as `outcome`, `httpStatus`, `title` or `stdout`. Of a text, only the lines that differ are given.
        expected: true
        actual: true
        text:
          type: string
          description: The reply's text this time.
      required:
      - step
      - action
      - field
      - expected
      - actual
      - text
      description: What a step gave when it was recorded, and what it gives now.
    Direction:
      type: string
      enum:
      - up
      - down
      - left
      - right
    Door:
      oneOf:
      - type: string
        enum:
        - rest
        - mcp
        - anthropic
        - openai
        - gemini
        - replay
      - type: string
        const: desk
        description: The keyboard of the desktop itself.
      description: The way that a call came in.
    DoubleClickAction:
      description: Clicks twice.
      type: object
      properties:
        action:
          type: string
          const: double_click
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        count:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 3
        modifiers:
          anyOf:
          - $ref: '#/components/schemas/Modifiers'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Download:
      type: object
      properties:
        id:
          type: string
        url:
          type: string
        name:
          type: string
        state:
          $ref: '#/components/schemas/DownloadState'
        path:
          type:
          - string
          - 'null'
          description: Where the files route finds it, once it is completed.
        receivedBytes:
          type: integer
          format: uint64
          minimum: 0
        totalBytes:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
      required:
      - id
      - url
      - name
      - state
      - receivedBytes
    DownloadState:
      type: string
      enum:
      - in_progress
      - completed
      - canceled
    DownloadsAction:
      description: Lists the downloads.
      type: object
      properties:
        action:
          type: string
          const: downloads
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    DragAction:
      description: Presses, moves in steps and lets go.
      type: object
      properties:
        action:
          type: string
          const: drag
        from:
          $ref: '#/components/schemas/Aim'
        to:
          $ref: '#/components/schemas/Aim'
        waypoints:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Aim'
          description: Places to pass on the way.
          maxItems: 500
        frame:
          type:
          - string
          - 'null'
          description: The frame of each point that names none.
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        modifiers:
          anyOf:
          - $ref: '#/components/schemas/Modifiers'
          - type: 'null'
        holdMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The pause after pressing and before letting go (100).
        durationMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long the move takes.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - from
      - to
      additionalProperties: false
      x-feature: machine.drive
    EndSession:
      type: object
      additionalProperties: false
      properties:
        outcome:
          type:
          - string
          - 'null'
          description: Free text, such as `passed` or `failed`.
          maxLength: 1000
        score:
          type:
          - number
          - 'null'
          format: double
    Enforcement:
      oneOf:
      - type: string
        const: guard
        description: Only by a proxy, which a program can go around.
      - type: string
        const: boundary
        description: Also by a packet filter, which the desktop's user can't go around.
      description: How a list of hosts is kept to.
    Entries:
      anyOf:
      - type: array
        items:
          $ref: '#/components/schemas/ConsoleEntry'
      - type: array
        items:
          $ref: '#/components/schemas/NetworkEntry'
    Envelope:
      type: object
      properties:
        content:
          type: array
          items:
            $ref: '#/components/schemas/Content'
          description: 'What a model reads: one text block, then any pictures.'
        structuredContent:
          $ref: '#/components/schemas/Report'
        isError:
          type: boolean
        error:
          anyOf:
          - $ref: '#/components/schemas/Error'
          - type: 'null'
      required:
      - content
      - structuredContent
      - isError
      description: The answer to an action or a command.
    Error:
      type: object
      properties:
        code:
          $ref: '#/components/schemas/Code'
        message:
          type: string
          description: The cause, and what was already done.
        remedy:
          type: string
          description: What to do next.
        details:
          type: object
          additionalProperties: true
          description: Facts for programs, such as `field`, `candidates` or `nearest`.
      required:
      - code
      - message
      - remedy
      - details
    EvaluateAction:
      description: Runs JavaScript in the page, and returns its value.
      type: object
      properties:
        action:
          type: string
          const: evaluate
        expression:
          type: string
          description: JavaScript, run in the page. A promise is awaited. A function is called, with the element if there is one.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - expression
      additionalProperties: false
      x-feature: machine.drive
    EventsQuery:
      type: object
      properties:
        session:
          type:
          - string
          - 'null'
          description: Only this session's.
    Exchange:
      type: object
      properties:
        id:
          type: string
          description: What `read_network` takes as `request`.
        method:
          type: string
        url:
          type: string
        type:
          type: string
          description: '`document`, `script`, `fetch` and so on.'
        status:
          type:
          - integer
          - 'null'
          format: uint16
          minimum: 0
          maximum: 65535
        error:
          type:
          - string
          - 'null'
          description: Why the request failed, such as `net::ERR_CONNECTION_REFUSED`.
        durationMs:
          type:
          - number
          - 'null'
          format: double
          description: Absent while the request is open.
        request:
          $ref: '#/components/schemas/Message'
        response:
          anyOf:
          - $ref: '#/components/schemas/Message'
          - type: 'null'
          description: Absent if no answer has come.
      required:
      - id
      - method
      - url
      - type
      - request
    Exec:
      type: object
      additionalProperties: false
      properties:
        command:
          type: string
          description: Run by bash, as the desktop's user.
          minLength: 1
          maxLength: 30000
        cwd:
          type:
          - string
          - 'null'
          description: A granted folder; by default the home.
        env:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          description: Added to the filtered environment.
        stdin:
          type:
          - string
          - 'null'
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: When the command's process group is ended (60,000), in the background too.
        background:
          type:
          - boolean
          - 'null'
          description: Answers at once with an `id`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
      required:
      - command
    ExportFormat:
      oneOf:
      - type: string
        const: deskhand
        description: All of the session, with a page that shows it.
      - type: string
        const: atif
        description: The agent's steps as `trajectory.json`, in Harbor's format, with the pictures that it names.
    ExportQuery:
      type: object
      properties:
        format:
          anyOf:
          - $ref: '#/components/schemas/ExportFormat'
          - type: 'null'
    Failure:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Error'
      required:
      - error
      description: A refusal by a route that doesn't answer in the envelope.
    Feature:
      type: string
      enum:
      - machine.read
      - machine.drive
      - exec.machine
      - machine.files
      - machine.review
      - machine.supervise
      - machine.lease
      - machine.admin
    FileEntry:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
          description: '`file`, `folder`, `link` or `other`.'
        size:
          type: integer
          format: uint64
          minimum: 0
        modifiedAt:
          type: string
          description: RFC 3339, in UTC.
      required:
      - name
      - type
      - size
      - modifiedAt
    FileQuery:
      type: object
      properties:
        path:
          type: string
          description: Inside a granted folder. A relative path starts at the home.
          maxLength: 4096
        recursive:
          type:
          - boolean
          - 'null'
          description: 'Deleting: also what a folder holds.'
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: 'Listing: how many entries to skip.'
      required:
      - path
    FillAction:
      description: Sets a control's value, and reads it back.
      type: object
      properties:
        action:
          type: string
          const: fill
        value:
          anyOf:
          - $ref: '#/components/schemas/FillValue'
          - type: 'null'
        secretName:
          type:
          - string
          - 'null'
          description: 'In place of `value`: a secret, whose value or one-time code the service enters.'
          minLength: 1
          maxLength: 100
        secret:
          type:
          - boolean
          - 'null'
          description: Keeps the value out of the reply and the journal, and masks it in later steps.
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    FillValue:
      anyOf:
      - type: string
      - type: number
      - type: boolean
      - type: array
        items:
          type: string
        maxItems: 1000
      description: Text for a field, a number for a slider, a boolean for a checkbox, an option's label (or several) for a list.
    FindAction:
      description: Lists the rows that match, out of view too.
      type: object
      properties:
        action:
          type: string
          const: find
        limit:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many rows (400).
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    FocusAction:
      description: Gives an element the focus.
      type: object
      properties:
        action:
          type: string
          const: focus
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    FocusWindowAction:
      description: Brings a window to the front and gives it the focus.
      type: object
      properties:
        action:
          type: string
          const: focus_window
        app:
          type:
          - string
          - 'null'
          description: A window class, or an installed application's name or id.
          minLength: 1
          maxLength: 1000
        pid:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    FrameInfo:
      type: object
      properties:
        id:
          type: string
        x:
          type: integer
          format: int32
        y:
          type: integer
          format: int32
        width:
          type: integer
          format: int32
        height:
          type: integer
          format: int32
        scale:
          type: number
          format: double
      required:
      - id
      - x
      - y
      - width
      - height
      - scale
      description: The area that a picture shows, in unscaled pixels.
    Frames:
      type: object
      properties:
        frames:
          type: array
          items:
            $ref: '#/components/schemas/VideoFrame'
      required:
      - frames
    FramesQuery:
      type: object
      properties:
        count:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (6).
          maximum: 12
        maxWidth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 16
          description: The pictures' largest width (960).
          maximum: 8192
    GeminiApi:
      type: string
      enum:
      - generateContent
      - interactions
    GeminiEnvironment:
      type: string
      enum:
      - desktop
      - browser
    GeminiQuery:
      type: object
      properties:
        environment:
          anyOf:
          - $ref: '#/components/schemas/GeminiEnvironment'
          - type: 'null'
          description: By default `desktop`.
        api:
          anyOf:
          - $ref: '#/components/schemas/GeminiApi'
          - type: 'null'
          description: By default `generateContent`.
    GeminiResults:
      type: object
      properties:
        parts:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `parts` of the next user content.
        deskhand:
          $ref: '#/components/schemas/TurnOutcome'
      required:
      - parts
      - deskhand
    GeminiTurn:
      type: object
      additionalProperties: false
      properties:
        parts:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `parts` of the model's content, or the steps of an interaction.
          maxItems: 1000
        acknowledge:
          anyOf:
          - $ref: '#/components/schemas/Acknowledge'
          - type: 'null'
      required:
      - parts
    GiveAnswer:
      type: object
      additionalProperties: false
      properties:
        answer:
          $ref: '#/components/schemas/Answer'
        message:
          type:
          - string
          - 'null'
          description: Told to the agent with a denial.
          maxLength: 1000
      required:
      - answer
    GiveControl:
      type: object
      additionalProperties: false
      properties:
        holder:
          $ref: '#/components/schemas/Holder'
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: When it goes back to the agent by itself. Without it, never.
          maximum: 31536000
      required:
      - holder
    Header:
      type: object
      properties:
        name:
          type: string
        value:
          type: string
      required:
      - name
      - value
    Health:
      type: object
      properties:
        ok:
          type: boolean
          description: Whether everything is ready, as `/readyz` judges it.
        version:
          type: string
        name:
          type: string
        components:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Component'
        screen:
          anyOf:
          - $ref: '#/components/schemas/Size'
          - type: 'null'
          description: Absent while the X server is down.
        display:
          type:
          - string
          - 'null'
        attached:
          type: boolean
          description: Whether the service attached to a running desktop.
        targets:
          type: array
          items:
            $ref: '#/components/schemas/Target'
        limits:
          $ref: '#/components/schemas/Limits'
        memory:
          anyOf:
          - $ref: '#/components/schemas/Memory'
          - type: 'null'
          description: Absent if the kernel doesn't say.
        isolation:
          $ref: '#/components/schemas/Isolation'
        network:
          $ref: '#/components/schemas/Network'
        browserSandbox:
          type: boolean
          description: Whether Chromium runs, or would run, with its sandbox.
        access:
          $ref: '#/components/schemas/AccessType'
        holder:
          $ref: '#/components/schemas/Holder'
        grantedFolders:
          type: array
          items:
            type: string
          description: The folders that paths must lie in; the first is the home.
        token:
          $ref: '#/components/schemas/Bearer'
          description: The token that asked.
        archive:
          anyOf:
          - $ref: '#/components/schemas/ArchiveState'
          - type: 'null'
          description: Absent without the setting `archive`.
      required:
      - ok
      - version
      - name
      - components
      - attached
      - targets
      - limits
      - isolation
      - network
      - browserSandbox
      - access
      - holder
      - grantedFolders
      - token
    Hit:
      type: object
      properties:
        field:
          type: string
          description: Empty, or a drag's `from`, `to` or `waypoints[N]`.
        point:
          anyOf:
          - $ref: '#/components/schemas/Point'
          - type: 'null'
        role:
          type:
          - string
          - 'null'
        name:
          type:
          - string
          - 'null'
        nth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
          description: Which of several with this role and name, those in view first.
        row:
          type:
          - string
          - 'null'
          description: 'In place of `nth` where not all of its list was read: the first text of its row.'
        ocr:
          type:
          - boolean
          - 'null'
          description: Whether `name` was read by OCR, and nothing else read the same.
        bounds:
          anyOf:
          - $ref: '#/components/schemas/Rect'
          - type: 'null'
      required:
      - field
      description: A place that an act pointed at, in unscaled pixels of its target.
    HitWindow:
      type: object
      properties:
        title:
          type: string
        app:
          type: string
        bounds:
          $ref: '#/components/schemas/Rect'
      required:
      - title
      - app
      - bounds
    Holder:
      type: string
      enum:
      - agent
      - human
    Imported:
      type: object
      properties:
        cookies:
          type: integer
          format: uint
          minimum: 0
        origins:
          type: integer
          format: uint
          minimum: 0
        databases:
          type: integer
          format: uint
          minimum: 0
          description: Of IndexedDB.
        skippedCredentials:
          type: integer
          format: uint
          minimum: 0
          description: How many passkeys were left out.
      required:
      - cookies
      - origins
      - databases
      - skippedCredentials
    InvokeMenuAction:
      description: Chooses from the menu bar through accessibility, without raising the window.
      type: object
      properties:
        action:
          type: string
          const: invoke_menu
        path:
          type: array
          items:
            type: string
          description: From the menu bar down, such as `["File", "Save As"]`.
          minItems: 1
          maxItems: 10
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - path
      additionalProperties: false
      x-feature: machine.drive
    Isolation:
      type: string
      enum:
      - separate-user
      - shared-user
    Job:
      type: object
      properties:
        id:
          type: string
        running:
          type: boolean
        ok:
          type: boolean
          description: Whether it has ended with exit code 0.
        exitCode:
          type:
          - integer
          - 'null'
          format: int32
          description: 128 plus the number, if a signal ended the command.
        stdout:
          type: string
        stderr:
          type: string
        truncated:
          type: boolean
        timedOut:
          type: boolean
        cancelled:
          type: boolean
      required:
      - id
      - running
      - ok
      - stdout
      - stderr
      - truncated
      - timedOut
      - cancelled
    KeyAction:
      description: Presses one chord.
      type: object
      properties:
        action:
          type: string
          const: key
        key:
          $ref: '#/components/schemas/ChordText'
        repeat:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          maximum: 1000
        holdMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long the keys stay down each time.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - key
      additionalProperties: false
      x-feature: machine.drive
    KeyDownAction:
      description: Presses keys and keeps them down until the batch ends.
      type: object
      properties:
        action:
          type: string
          const: key_down
        key:
          $ref: '#/components/schemas/ChordText'
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - key
      additionalProperties: false
      x-feature: machine.drive
    KeyUpAction:
      description: Lets go of keys.
      type: object
      properties:
        action:
          type: string
          const: key_up
        key:
          $ref: '#/components/schemas/ChordText'
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - key
      additionalProperties: false
      x-feature: machine.drive
    LaunchAppAction:
      description: Starts an installed application, and returns its window once it shows.
      type: object
      properties:
        action:
          type: string
          const: launch_app
        app:
          type: string
          description: An installed application's name or id, not a command line.
          minLength: 1
          maxLength: 1000
        open:
          anyOf:
          - $ref: '#/components/schemas/Strings'
          - type: 'null'
          description: Files or URLs for it to open.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - app
      additionalProperties: false
      x-feature: machine.drive
    Lease:
      type: object
      properties:
        id:
          type: string
        machine:
          type: string
        expiresAt:
          type: string
        snapshotDigest:
          type:
          - string
          - 'null'
          description: The `digest` of the snapshot that its home was made from.
        allowHosts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Its own list, if it has one.
        token:
          type:
          - string
          - 'null'
          description: Given only when the lease is made. It can drive, run commands and move files, on that machine only.
        agentToken:
          type:
          - string
          - 'null'
          description: Given only when the lease is made. It can drive, in the lease's newest open session, and can't read or judge that.
      required:
      - id
      - machine
      - expiresAt
    LeaseList:
      type: object
      properties:
        leases:
          type: array
          items:
            $ref: '#/components/schemas/Lease'
      required:
      - leases
    Limits:
      type: object
      properties:
        maxBodyBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Largest JSON body.
        maxFileBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Largest file that the files route takes.
        maxStorageStateBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Largest storage state that is imported.
        maxOutputBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Most output that a command keeps.
        maxPicturePixels:
          type: integer
          format: uint64
          minimum: 0
          description: Most pixels in a picture.
        maxReplyPictureBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Most bytes of pictures in one reply, before base64.
        maxOpenPictureBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Most bytes of pictures in all replies that are being made or sent.
        maxTypeChars:
          type: integer
          format: uint64
          minimum: 0
          description: Most characters in one `type` or `fill`.
        maxTextChars:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on `maxChars`.
        maxEntries:
          type: integer
          format: uint64
          minimum: 0
          description: Most entries in a folder's listing, and in a tab's console and network logs.
        maxTreeDepth:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on a tree's `depth`.
        maxTreeRows:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on a tree's `limit`.
        maxTreeNodes:
          type: integer
          format: uint64
          minimum: 0
          description: Most nodes of an application's or frame's own tree that one read or search takes in.
        maxRefs:
          type: integer
          format: uint64
          minimum: 0
          description: How many of the latest refs are remembered, at least.
        maxBatchSteps:
          type: integer
          format: uint64
          minimum: 0
          description: Most steps in a batch.
        maxBatchMs:
          type: integer
          format: uint64
          minimum: 0
          description: Longest batch.
        maxSettleMs:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on `settleMs`.
        maxDurationMs:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on `durationMs`, `holdMs` and `waitMs`.
        maxTimeoutMs:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on an action's `timeoutMs`.
        maxExecMs:
          type: integer
          format: uint64
          minimum: 0
          description: Cap on a command's `timeoutMs`.
        maxHoldMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long a key or button stays down between calls.
        maxQueueWaitMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long an act waits for the input lock.
        maxQueuedActs:
          type: integer
          format: uint64
          minimum: 0
          description: Most acts that one token has waiting or running.
        maxSessions:
          type: integer
          format: uint64
          minimum: 0
          description: Most open sessions of one token.
        maxJobs:
          type: integer
          format: uint64
          minimum: 0
          description: Most running commands of one token.
        maxStreams:
          type: integer
          format: uint64
          minimum: 0
          description: Most reads, transfers, streams and sockets that one token has open.
        maxViewers:
          type: integer
          format: uint64
          minimum: 0
          description: Most live views that one token has open.
        maxFrames:
          type: integer
          format: uint64
          minimum: 0
          description: How many of its latest frames a session remembers.
        maxSnapshots:
          type: integer
          format: uint64
          minimum: 0
          description: Most snapshots.
        maxSnapshotBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Most that a snapshot unpacks to.
        maxRecordMs:
          type: integer
          format: uint64
          minimum: 0
          description: Longest `record`.
        maxRecordBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Largest file that `record` writes.
        maxVideoBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Largest video of a session.
        maxRecordings:
          type: integer
          format: uint64
          minimum: 0
          description: Most recordings that one token has running.
        maxStoreBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Size of the journal, pictures and videos, past which the oldest go.
        maxTokenBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Size of one token's pictures and videos, past which it can start no recording.
        keepPictures:
          type: integer
          format: uint64
          minimum: 0
          description: How many returned pictures are kept of sessions that are not recorded.
        keepRecordingsMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long the files of `record` are kept.
        keepSessionsMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long sessions and steps are kept.
        maxIdleMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long a session may go without a step before it ends as `abandoned`.
        leaseIdleMs:
          type: integer
          format: uint64
          minimum: 0
          description: How long after its last call a session keeps other tokens from leasing the machine.
      required:
      - maxBodyBytes
      - maxFileBytes
      - maxStorageStateBytes
      - maxOutputBytes
      - maxPicturePixels
      - maxReplyPictureBytes
      - maxOpenPictureBytes
      - maxTypeChars
      - maxTextChars
      - maxEntries
      - maxTreeDepth
      - maxTreeRows
      - maxTreeNodes
      - maxRefs
      - maxBatchSteps
      - maxBatchMs
      - maxSettleMs
      - maxDurationMs
      - maxTimeoutMs
      - maxExecMs
      - maxHoldMs
      - maxQueueWaitMs
      - maxQueuedActs
      - maxSessions
      - maxJobs
      - maxStreams
      - maxViewers
      - maxFrames
      - maxSnapshots
      - maxSnapshotBytes
      - maxRecordMs
      - maxRecordBytes
      - maxVideoBytes
      - maxRecordings
      - maxStoreBytes
      - maxTokenBytes
      - keepPictures
      - keepRecordingsMs
      - keepSessionsMs
      - maxIdleMs
      - leaseIdleMs
    Listing:
      type: object
      properties:
        path:
          type: string
        entries:
          type: array
          items:
            $ref: '#/components/schemas/FileEntry'
          description: By name.
        truncated:
          type: boolean
          description: Whether there are more, which `offset` reads.
      required:
      - path
      - entries
      - truncated
    LiveMode:
      oneOf:
      - type: string
        enum:
        - view
      - type: string
        const: control
        description: Needs `machine.supervise`.
    LiveQuery:
      type: object
      properties:
        ticket:
          type:
          - string
          - 'null'
          description: In place of a token. It decides the mode.
        mode:
          anyOf:
          - $ref: '#/components/schemas/LiveMode'
          - type: 'null'
        notes:
          type:
          - boolean
          - 'null'
          description: Also sends text messages that say what the agent does.
    Locator:
      type: object
      additionalProperties: false
      properties:
        role:
          type:
          - string
          - 'null'
          description: ARIA's word, or AT-SPI's.
          minLength: 1
          maxLength: 100
        name:
          type:
          - string
          - 'null'
          description: The whole name. Case, spacing and a trailing ellipsis or colon don't count.
          maxLength: 10000
        text:
          type:
          - string
          - 'null'
          description: Anywhere in the name, value or hint, or with `role` anywhere inside. The innermost such element counts.
          minLength: 1
          maxLength: 10000
        states:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/WantedState'
          maxItems: 20
        nth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Which of several matches, from 1, in reading order.
          maximum: 1000000
        asRecorded:
          type:
          - boolean
          - 'null'
          description: 'Ranks and counts matches as a recorded step does: those in view first, and a part of a text like a whole.'
        within:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
        ocr:
          type:
          - boolean
          - 'null'
          description: Finds `text` or `name` in the pixels, by OCR, and not in the tree.
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, in place of the other fields.
      description: An element of the tree. All that is given must fit.
    LogEntry:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/LogKind'
        at:
          type: string
          description: RFC 3339, in UTC. For a request, when it began.
        source:
          type: string
          description: A tab's id, or an application's name.
        text:
          type: string
        isError:
          type: boolean
          description: Whether it may explain a failure. A missing picture or a toolkit's warning does not.
        level:
          type:
          - string
          - 'null'
          description: A console message's `debug`, `log`, `info`, `warning` or `error`.
        url:
          type:
          - string
          - 'null'
          description: The script that a message or an exception came from.
        line:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        exitCode:
          type:
          - integer
          - 'null'
          format: int32
          description: 128 plus the number, if a signal ended the application.
        exchange:
          anyOf:
          - $ref: '#/components/schemas/Exchange'
          - type: 'null'
      required:
      - kind
      - at
      - source
      - text
      - isError
    LogKind:
      oneOf:
      - type: string
        enum:
        - console
        - request
        - stderr
      - type: string
        const: exception
        description: One that a page's script did not catch.
      - type: string
        const: exit
        description: The end of an application, or a tab's crash.
    Machine:
      type: object
      properties:
        name:
          type: string
        ok:
          type: boolean
          description: Whether it can be driven, if need be after its cleaning.
        leased:
          type: boolean
          description: Also while a lease is being made.
        leasedUntil:
          type:
          - string
          - 'null'
        inUse:
          type: boolean
          description: Whether a person or a session is at work, so that it gives no lease to another token.
          default: false
        canBeLeased:
          type: boolean
          description: False with a shared user, on an attached display, and with a home that reset may not touch.
        cleaning:
          type: boolean
          description: Whether it is resetting itself after a lease. Calls wait for that.
          default: false
        draining:
          type: boolean
          description: Whether it was told to stop, and so gives no further lease.
          default: false
        labels:
          type: object
          additionalProperties:
            type: string
          default: {}
        version:
          type: string
      required:
      - name
      - ok
      - leased
      - canBeLeased
      - version
    MachineList:
      type: object
      properties:
        machines:
          type: array
          items:
            $ref: '#/components/schemas/Machine'
      required:
      - machines
    MadeToken:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
        createdAt:
          type: string
        expiresAt:
          type:
          - string
          - 'null'
        leasedBy:
          type:
          - string
          - 'null'
          description: If it is a lease's, the id of the token that took the lease.
        snapshotDigest:
          type:
          - string
          - 'null'
          description: If it is a lease's, the `digest` of the snapshot that the lease began with.
        allowHosts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: If it is a lease's, the hosts that the lease is kept to.
        screen:
          anyOf:
          - $ref: '#/components/schemas/Size'
          - type: 'null'
          description: If it is a lease's, the size that the lease gave the screen.
        agentOf:
          type:
          - string
          - 'null'
          description: If it is a lease's `agentToken`, the id of that lease, with which it ends.
        token:
          type: string
          description: Given only this once.
      required:
      - id
      - name
      - features
      - createdAt
      - token
    MaximizeWindowAction:
      description: Maximizes a window.
      type: object
      properties:
        action:
          type: string
          const: maximize_window
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Memory:
      type: object
      properties:
        usedBytes:
          type: integer
          format: uint64
          minimum: 0
          description: Without cached files that are not in use.
        limitBytes:
          type: integer
          format: uint64
          minimum: 0
      required:
      - usedBytes
      - limitBytes
      description: The container's, or the whole computer's if the container has no limit.
    Message:
      type: object
      properties:
        headers:
          type: array
          items:
            $ref: '#/components/schemas/Header'
        body:
          type:
          - string
          - 'null'
          description: Absent if it has none, or if `omitted` says why not.
        omitted:
          type:
          - string
          - 'null'
          description: Why the body is not given.
        truncated:
          type: boolean
          description: Whether the body is only a part.
      required:
      - headers
      - truncated
    MinimizeWindowAction:
      description: Minimizes a window.
      type: object
      properties:
        action:
          type: string
          const: minimize_window
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Modifiers:
      $ref: '#/components/schemas/Strings'
      description: 'Keys to hold meanwhile: `["ctrl", "shift"]` or `"ctrl+shift"`.'
    Monitor:
      type: object
      properties:
        id:
          type: string
        rank:
          type: integer
          format: uint32
          minimum: 0
          description: 'Counts from 1: the primary first, then left to right.'
        name:
          type: string
        bounds:
          $ref: '#/components/schemas/Rect'
        scale:
          type: number
          format: double
          description: The desktop's scale factor, from `Xft.dpi`.
        primary:
          type: boolean
        captured:
          type: boolean
          description: Whether this session's last picture shows it; before any picture, whether the next one would.
      required:
      - id
      - rank
      - name
      - bounds
      - scale
      - primary
      - captured
    MouseDownAction:
      description: Presses a button and keeps it down.
      type: object
      properties:
        action:
          type: string
          const: mouse_down
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    MouseUpAction:
      description: Lets go of a button.
      type: object
      properties:
        action:
          type: string
          const: mouse_up
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    MoveAction:
      description: Hovers over a point or an element.
      type: object
      properties:
        action:
          type: string
          const: move
        durationMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: Glides for this long.
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    MoveWindowAction:
      description: Moves or resizes a window, un-maximizing it first.
      type: object
      properties:
        action:
          type: string
          const: move_window
        x:
          type:
          - integer
          - 'null'
          format: int32
          minimum: -16000
          maximum: 16000
        y:
          type:
          - integer
          - 'null'
          format: int32
          minimum: -16000
          maximum: 16000
        width:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 1
          maximum: 16000
        height:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 1
          maximum: 16000
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    NavigateAction:
      description: Opens an address, starting Chromium if need be.
      type: object
      properties:
        action:
          type: string
          const: navigate
        url:
          type: string
          description: An address, a bare host name, or `back`, `forward` or `reload`.
          minLength: 1
        waitUntil:
          anyOf:
          - $ref: '#/components/schemas/WaitUntil'
          - type: 'null'
          description: By default `load`.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - url
      additionalProperties: false
      x-feature: machine.drive
    Network:
      type: object
      properties:
        allowHosts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The hosts that the desktop may reach besides loopback. Absent if it may reach any.
        enforcement:
          $ref: '#/components/schemas/Enforcement'
      required:
      - enforcement
    NetworkEntry:
      type: object
      properties:
        id:
          type: string
          description: What `read_network` takes as `request`.
        method:
          type: string
        url:
          type: string
        type:
          type: string
          description: '`document`, `script`, `fetch` and so on.'
        status:
          type:
          - integer
          - 'null'
          format: uint16
          minimum: 0
          maximum: 65535
        error:
          type:
          - string
          - 'null'
          description: Why the request failed, such as `net::ERR_CONNECTION_REFUSED`.
        durationMs:
          type:
          - number
          - 'null'
          format: double
          description: Absent while the request is open.
      required:
      - id
      - method
      - url
      - type
    NewAttachment:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 255
        text:
          type:
          - string
          - 'null'
        data:
          type:
          - string
          - 'null'
          description: Base64.
      required:
      - name
      description: It has either `text` or `data`.
    NewLease:
      type: object
      additionalProperties: false
      properties:
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How long it lasts unless it is renewed (600).
          maximum: 604800
        snapshot:
          type:
          - string
          - 'null'
          description: The home to start with; by default the template.
        allowHosts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The only hosts that the desktop may reach besides loopback, such as `example.com` or `*.example.com`.
          maxItems: 1000
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for a free machine (0). Those who wait are served in order of arrival.
          maximum: 3600000
        screen:
          type:
          - string
          - 'null'
          description: The screen's size, such as `1366x768`; by default the machine's.
          maxLength: 20
        labels:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          description: Only a machine that has all of these in its setting `labels`.
        agentFeatures:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Feature'
          description: 'What `agentToken` may do besides driving: `exec.machine`, `machine.files` or both.'
          maxItems: 20
    NewLiveTicket:
      type: object
      additionalProperties: false
      properties:
        mode:
          anyOf:
          - $ref: '#/components/schemas/LiveMode'
          - type: 'null'
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: For how long it can be used to connect (60).
          maximum: 3600
    NewNote:
      type: object
      additionalProperties: false
      properties:
        kind:
          $ref: '#/components/schemas/NoteKind'
        text:
          type: string
        traceback:
          type:
          - string
          - 'null'
        source:
          anyOf:
          - $ref: '#/components/schemas/SourceLine'
          - type: 'null'
        attachment:
          anyOf:
          - $ref: '#/components/schemas/NewAttachment'
          - type: 'null'
      required:
      - kind
      - text
    NewRecordingTicket:
      type: object
      additionalProperties: false
      properties:
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: For how long it opens the recording (600).
          maximum: 3600
    NewScore:
      type: object
      additionalProperties: false
      properties:
        score:
          type: number
          format: double
        outcome:
          type:
          - string
          - 'null'
          description: Replaces the outcome of a session that has ended, for a grader that comes later.
          maxLength: 1000
      required:
      - score
    NewSecret:
      type: object
      additionalProperties: false
      properties:
        value:
          type:
          - string
          - 'null'
          description: A password, or any other text.
          maxLength: 4096
        totp:
          type:
          - string
          - 'null'
          description: 'The seed of one-time codes: in base32, or as an `otpauth://totp/` address.'
          maxLength: 4096
        file:
          type:
          - string
          - 'null'
          description: 'For an admin: a file in the secrets folder that holds the value.'
          minLength: 1
          maxLength: 4096
        username:
          type:
          - string
          - 'null'
          description: With it, the value also answers HTTP Basic for its origins.
          maxLength: 1000
        origins:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Where pages may get it, such as `https://shop.example.com` or `https://*.example.com`.
          maxItems: 100
        apps:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The applications that may get it, by window class.
          maxItems: 100
      description: Give one of `value`, `totp` and `file`, and at least one origin or application.
    NewSession:
      type: object
      additionalProperties: false
      properties:
        label:
          type:
          - string
          - 'null'
          maxLength: 1000
        run:
          type:
          - string
          - 'null'
          description: Groups the sessions of one test run or evaluation.
          maxLength: 1000
        task:
          type:
          - string
          - 'null'
          description: What it sets out to do. Runs are compared task by task.
          maxLength: 1000
        record:
          type:
          - boolean
          - 'null'
          description: Films it, and keeps a picture of each act with what the act hit.
        metadata:
          type:
          - object
          - 'null'
          additionalProperties: true
          description: Anything, up to 64 kB.
        defaults:
          anyOf:
          - $ref: '#/components/schemas/Defaults'
          - type: 'null'
    NewSnapshot:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          description: Letters, digits, dots, dashes and underscores. A snapshot of that name is replaced.
      required:
      - name
    NewTabAction:
      description: Opens a tab in front, starting Chromium if need be.
      type: object
      properties:
        action:
          type: string
          const: new_tab
        url:
          type:
          - string
          - 'null'
          minLength: 1
        waitUntil:
          anyOf:
          - $ref: '#/components/schemas/WaitUntil'
          - type: 'null'
          description: By default `load`.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    NewToken:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          description: What the journal calls it. No other token may have it.
          minLength: 1
          maxLength: 100
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
          minItems: 1
          maxItems: 20
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Without it, the token lasts until it is revoked.
          maximum: 315360000
      required:
      - name
      - features
    NewestFirst:
      type: object
      properties:
        limit:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (100).
          maximum: 1000
        before:
          type:
          - string
          - 'null'
          description: An earlier page's `next`.
    NodeInfo:
      type: object
      properties:
        ref:
          type: integer
          format: uint64
          minimum: 0
        role:
          type: string
        name:
          type: string
        value:
          type:
          - string
          - 'null'
        states:
          type: array
          items:
            $ref: '#/components/schemas/State'
        bounds:
          $ref: '#/components/schemas/Rect'
          description: In unscaled pixels of the screen or viewport.
        depth:
          type: integer
          format: uint
          minimum: 0
        hint:
          type:
          - string
          - 'null'
          description: What a control without a name seems to be, going by its icon, id, tooltip or colour.
        kind:
          type:
          - string
          - 'null'
          description: 'What a field takes, if that is not one line of any text: `date`, `email`, `multiline` and so on.'
        range:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          minItems: 2
          maxItems: 2
          description: A slider's least and greatest value.
        options:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The options of a closed list that has few.
        marked:
          type:
          - string
          - 'null'
          description: Its name with `~~struck~~`, `^{raised}` and `_{lowered}` text marked, if it has any.
        selection:
          type:
          - string
          - 'null'
          description: The part of its text that is selected.
        href:
          type:
          - string
          - 'null'
          description: A link's address. Only `find` gives it.
        context:
          type:
          - string
          - 'null'
          description: What tells it from equal matches, such as `beside text "Bob"`. Only `find` and `ambiguous` give it.
        source:
          anyOf:
          - $ref: '#/components/schemas/NodeSource'
          - type: 'null'
        shape:
          anyOf:
          - $ref: '#/components/schemas/Shape'
          - type: 'null'
          description: 'What it looks like. This is no role: a `check` may be any small square or circle.'
        checked:
          type:
          - boolean
          - 'null'
          description: Whether it looks on, where the tree doesn't say or says otherwise.
        shown:
          type:
          - string
          - 'null'
          description: Text that is drawn on a row of the tree, and is not its name or value.
        uncertain:
          type:
          - boolean
          - 'null'
          description: The text reads badly, or the tree and the pixels disagree.
      required:
      - ref
      - role
      - name
      - states
      - bounds
      - depth
      description: One row of an outline.
    NodeSource:
      type: string
      enum:
      - a11y
      - ocr
      - visual
    NoteKind:
      oneOf:
      - type: string
        enum:
        - info
      - type: string
        const: thought
        description: A model's reasoning for the acts that follow.
      - type: string
        const: failure
        description: A check that failed. It counts among the session's failures.
    OpenaiQuery:
      type: object
      properties:
        tool:
          anyOf:
          - $ref: '#/components/schemas/OpenaiTool'
          - type: 'null'
          description: By default `computer`.
    OpenaiResults:
      type: object
      properties:
        input:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `input` of the next request.
        deskhand:
          $ref: '#/components/schemas/TurnOutcome'
      required:
      - input
      - deskhand
    OpenaiTool:
      type: string
      enum:
      - computer
      - computer_use_preview
    OpenaiTurn:
      type: object
      additionalProperties: false
      properties:
        output:
          type: array
          items:
            type: object
            additionalProperties: true
          description: The `output` of the model's response.
          maxItems: 1000
        acknowledge:
          anyOf:
          - $ref: '#/components/schemas/Acknowledge'
          - type: 'null'
      required:
      - output
    Opposite:
      type: string
      enum:
      - enabled
      - unchecked
      - unselected
      - onscreen
    OriginStorage:
      type: object
      properties:
        origin:
          type: string
        localStorage:
          type: array
          items:
            $ref: '#/components/schemas/StoredItem'
          default: []
        indexedDB:
          type: array
          items: true
          description: Databases as Playwright writes them. They are imported, and not exported.
      required:
      - origin
    OwnToken:
      type: object
      properties:
        name:
          type: string
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
          description: With those that others include.
        machine:
          type: string
      required:
      - name
      - features
      - machine
      description: The token that asked.
    Point:
      type: object
      properties:
        x:
          type: integer
          format: int32
        y:
          type: integer
          format: int32
      required:
      - x
      - y
    Position:
      type: object
      additionalProperties: false
      properties:
        x:
          type: number
          format: double
          minimum: 0
          maximum: 1000000
        y:
          type: number
          format: double
          minimum: 0
          maximum: 1000000
      required:
      - x
      - y
    ReadA11yAction:
      description: Outlines what a person would notice, with a ref for each row.
      type: object
      properties:
        action:
          type: string
          const: read_a11y
        scope:
          anyOf:
          - $ref: '#/components/schemas/Scope'
          - type: 'null'
          description: On the desktop, `app` takes in the application's other windows.
        root:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Reads only this element and what is in it.
        depth:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many levels (12).
        limit:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many rows (400).
        all:
          type:
          - boolean
          - 'null'
          description: Also lists what is hidden or scrolled away.
        points:
          type:
          - boolean
          - 'null'
          description: Adds each row's centre, in the session's last frame.
        diff:
          type:
          - boolean
          - 'null'
          description: Gives only what changed since this session's last read.
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadClipboardAction:
      description: Gives the clipboard's text.
      type: object
      properties:
        action:
          type: string
          const: read_clipboard
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    ReadCombinedAction:
      description: Gives the text, the HTML and the address.
      type: object
      properties:
        action:
          type: string
          const: read_combined
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadConsoleAction:
      description: Gives a tab's console messages and uncaught errors.
      type: object
      properties:
        action:
          type: string
          const: read_console
        limit:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many of the newest entries to give (100).
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadDomAction:
      description: Gives the HTML as it now is, with frames and shadow roots.
      type: object
      properties:
        action:
          type: string
          const: read_dom
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadFile:
      type: object
      additionalProperties: false
      properties:
        path:
          type: string
          description: A relative path starts at the home.
          maxLength: 4096
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: Bytes or entries to skip.
        uri:
          type:
          - string
          - 'null'
      required:
      - path
    ReadNetworkAction:
      description: Lists a tab's requests, or gives the headers and bodies of one. Credentials are masked.
      type: object
      properties:
        action:
          type: string
          const: read_network
        limit:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many of the newest entries to give (100).
        request:
          type:
          - string
          - 'null'
          description: An entry's `id`, to read its headers and bodies. `offset` reads on in the response's body.
          minLength: 1
          maxLength: 100
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadSceneAction:
      description: Describes a window or page from its pixels, where the tree is empty or thin, with a ref for each row.
      type: object
      properties:
        action:
          type: string
          const: read_scene
        region:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
        frame:
          type:
          - string
          - 'null'
          description: 'The frame that `region` is in: a picture''s `frame.id`, or `screen`.'
        tree:
          type:
          - boolean
          - 'null'
          description: '`false` leaves the accessibility tree out.'
        limit:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How many rows (400).
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ReadTextAction:
      description: 'Gives the text that a person would read: of an element, the whole page or window, some cells or a PDF.'
      type: object
      properties:
        action:
          type: string
          const: read_text
        range:
          type:
          - string
          - 'null'
          description: A spreadsheet's cells, such as `A1:C20`, as tab-separated rows.
          minLength: 1
          maxLength: 200
        formulas:
          type:
          - boolean
          - 'null'
          description: With `range`, gives formulas in place of their results.
        path:
          type:
          - string
          - 'null'
          description: A PDF inside the granted folders.
          minLength: 1
          maxLength: 4096
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        maxChars:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Where the text is cut (20,000).
        offset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many characters to skip.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    RecordAction:
      description: Films the screen for a time, while acts go on.
      type: object
      properties:
        action:
          type: string
          const: record
        durationMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: How long to film (5,000).
        fps:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Most frames a second (8).
          maximum: 30
        format:
          anyOf:
          - $ref: '#/components/schemas/VideoFormat'
          - type: 'null'
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    Recording:
      type: object
      properties:
        name:
          type: string
        url:
          type: string
          description: Its route.
        session:
          type: string
        format:
          $ref: '#/components/schemas/VideoFormat'
        startedAt:
          type: string
        durationMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: Absent while it is being filmed.
        bytes:
          type: integer
          format: uint64
          minimum: 0
        cutShort:
          type:
          - string
          - 'null'
          description: Why filming stopped early.
      required:
      - name
      - url
      - session
      - format
      - startedAt
      - bytes
    RecordingList:
      type: object
      properties:
        recordings:
          type: array
          items:
            $ref: '#/components/schemas/Recording'
          description: Newest first.
        next:
          type:
          - string
          - 'null'
      required:
      - recordings
    Rect:
      type: object
      properties:
        x:
          type: integer
          format: int32
        y:
          type: integer
          format: int32
        width:
          type: integer
          format: int32
        height:
          type: integer
          format: int32
      required:
      - x
      - y
      - width
      - height
    Region:
      type: object
      additionalProperties: false
      properties:
        x:
          type: number
          format: double
          minimum: -1000000
          maximum: 1000000
        y:
          type: number
          format: double
          minimum: -1000000
          maximum: 1000000
        width:
          type: number
          format: double
          minimum: 1
          maximum: 1000000
        height:
          type: number
          format: double
          minimum: 1
          maximum: 1000000
      required:
      - x
      - y
      - width
      - height
      description: In pixels of the session's last picture, or unscaled ones if there is none yet.
    ReleaseAllAction:
      description: Lets go of every key and button, on both targets.
      type: object
      properties:
        action:
          type: string
          const: release_all
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Removed:
      type: object
      properties:
        id:
          type: string
        deleted:
          type: boolean
      required:
      - id
      - deleted
    Renewal:
      type: object
      additionalProperties: false
      properties:
        ttlSeconds:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How long it lasts from now (600).
          maximum: 604800
    Replay:
      type: object
      additionalProperties: false
      properties:
        session:
          type:
          - string
          - 'null'
          description: The id of the session to replay, unless an export is sent.
        secrets:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          description: The values that were never stored, by the names that a refusal's `details.needed` lists.
        ignoreTitles:
          type:
          - boolean
          - 'null'
          description: Doesn't compare the titles of windows and pages.
        maxPauseMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The most that is kept of the pause before a step that names no element (1,000).
          maximum: 60000
        strict:
          type:
          - boolean
          - 'null'
          description: Fails at the first read, script or command that returns something else.
    Replayed:
      type: object
      properties:
        ok:
          type: boolean
          description: Whether every step had its recorded outcome.
        session:
          type: string
          description: The session that the replay's own steps are in.
        completed:
          type: integer
          format: uint
          minimum: 0
          description: How many steps had their recorded outcome.
        total:
          type: integer
          format: uint
          minimum: 0
          description: How many there were to run.
        skipped:
          type: array
          items:
            $ref: '#/components/schemas/Skipped'
          description: The acts and transfers that can't be run again.
        difference:
          anyOf:
          - $ref: '#/components/schemas/Difference'
          - type: 'null'
          description: Where it stopped.
        differences:
          type: array
          items:
            $ref: '#/components/schemas/Difference'
          description: The reads, scripts and commands that returned something else.
      required:
      - ok
      - session
      - completed
      - total
      - skipped
      - differences
    Report:
      type: object
      properties:
        ok:
          type: boolean
        timings:
          $ref: '#/components/schemas/Timings'
        notes:
          type:
          - array
          - 'null'
          items:
            type: string
          description: What was clamped, or is otherwise worth knowing.
        confirmed:
          type:
          - boolean
          - 'null'
          description: Whether the act was seen to arrive or to take effect. If false, it was only sent.
        via:
          anyOf:
          - $ref: '#/components/schemas/Via'
          - type: 'null'
        pattern:
          type:
          - string
          - 'null'
          description: 'The accessibility call that was used, with `via: "a11y"`.'
        verdict:
          anyOf:
          - $ref: '#/components/schemas/Verdict'
          - type: 'null'
          description: What `verify` found.
        changes:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Change'
          description: The changed rows, with `verify` or `diff`.
        nodes:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/NodeInfo'
        after:
          anyOf:
          - $ref: '#/components/schemas/After'
          - type: 'null'
        frame:
          anyOf:
          - $ref: '#/components/schemas/FrameInfo'
          - type: 'null'
        width:
          type:
          - integer
          - 'null'
          format: int32
          description: The picture's width, or after `resize` that of the viewport or screen.
        height:
          type:
          - integer
          - 'null'
          format: int32
          description: Its height.
        x:
          type:
          - integer
          - 'null'
          format: int32
          description: The pointer, in the session's last frame.
        y:
          type:
          - integer
          - 'null'
          format: int32
        screen:
          anyOf:
          - $ref: '#/components/schemas/Point'
          - type: 'null'
          description: The pointer, in screen pixels.
        window:
          anyOf:
          - $ref: '#/components/schemas/Window'
          - type: 'null'
          description: The window that was launched or changed, or that got the keys.
        windows:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Window'
        screens:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Monitor'
        apps:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/App'
        released:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The keys and buttons that were let go.
        typed:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
          description: How many characters were sent.
        text:
          type:
          - string
          - 'null'
        dom:
          type:
          - string
          - 'null'
        truncated:
          type:
          - boolean
          - 'null'
          description: Whether text, output or a list was cut.
        nextOffset:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The `offset` that reads on.
        value:
          description: What `evaluate` gave, or what `fill` or `type` read back.
        condition:
          type:
          - string
          - 'null'
          description: Which condition of a wait held.
        frontWindowChanged:
          type:
          - boolean
          - 'null'
          description: Whether another window came to the front during a wait.
        tab:
          anyOf:
          - $ref: '#/components/schemas/TabInfo'
          - type: 'null'
          description: The tab that was opened or switched to, or that got the keys.
        tabs:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/TabInfo'
        url:
          type:
          - string
          - 'null'
        title:
          type:
          - string
          - 'null'
        httpStatus:
          type:
          - integer
          - 'null'
          format: uint16
          minimum: 0
          maximum: 65535
        href:
          type:
          - string
          - 'null'
          description: The address of the link that was clicked.
        navigated:
          type:
          - boolean
          - 'null'
          description: Whether the act took its tab to another address or document.
        newTab:
          anyOf:
          - $ref: '#/components/schemas/TabInfo'
          - type: 'null'
          description: The tab that the act opened.
        dialog:
          anyOf:
          - $ref: '#/components/schemas/Dialog'
          - type: 'null'
          description: The dialog that the act opened.
        download:
          anyOf:
          - $ref: '#/components/schemas/Download'
          - type: 'null'
          description: The download that the act started.
        downloads:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Download'
        entries:
          anyOf:
          - $ref: '#/components/schemas/Entries'
          - type: 'null'
        exchange:
          anyOf:
          - $ref: '#/components/schemas/Exchange'
          - type: 'null'
          description: The request that `read_network` was asked for.
        secrets:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/SecretInfo'
        blocked:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Blocked'
          description: What the desktop was kept from reaching since this session's last call.
        closed:
          type:
          - boolean
          - 'null'
        completed:
          type:
          - integer
          - 'null'
          format: uint
          minimum: 0
          description: How many steps of a batch succeeded.
        steps:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Report'
          description: The steps of a batch that ran.
        action:
          type:
          - string
          - 'null'
          description: A step's action.
        durationMs:
          type:
          - number
          - 'null'
          format: double
          description: How long a step took, or how long a recording is.
        error:
          anyOf:
          - $ref: '#/components/schemas/Error'
          - type: 'null'
          description: Why a step failed.
        uri:
          type:
          - string
          - 'null'
          description: A recording's name among MCP's resources. `url` is its route.
        id:
          type:
          - string
          - 'null'
          description: A background command's id.
        running:
          type:
          - boolean
          - 'null'
          description: Whether that command still runs.
        exitCode:
          type:
          - integer
          - 'null'
          format: int32
          description: 128 plus the number, if a signal ended the command.
        stdout:
          type:
          - string
          - 'null'
        stderr:
          type:
          - string
          - 'null'
        timedOut:
          type:
          - boolean
          - 'null'
      required:
      - ok
      - timings
      description: What a program reads. Later releases add fields.
    Reset:
      type: object
      additionalProperties: false
      properties:
        snapshot:
          type:
          - string
          - 'null'
          description: The home to restore; by default the template.
    ResizeAction:
      description: Sets the size of the viewport or of the screen. Without one, it goes back to the default.
      type: object
      properties:
        action:
          type: string
          const: resize
        width:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 200
          maximum: 8192
        height:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 200
          maximum: 8192
        mobile:
          type:
          - boolean
          - 'null'
          description: 'Chromium: pages lay themselves out as on a phone, and see a touch screen.'
        deviceScaleFactor:
          type:
          - number
          - 'null'
          format: double
          description: 'Chromium: what pages see as `devicePixelRatio` (1).'
          minimum: 0.5
          maximum: 4
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    RestoreWindowAction:
      description: Brings a minimized window back, or else un-maximizes it.
      type: object
      properties:
        action:
          type: string
          const: restore_window
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    RightClickAction:
      description: Clicks with the right button.
      type: object
      properties:
        action:
          type: string
          const: right_click
        button:
          anyOf:
          - $ref: '#/components/schemas/Button'
          - type: 'null'
        count:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 3
        modifiers:
          anyOf:
          - $ref: '#/components/schemas/Modifiers'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    SameSite:
      type: string
      enum:
      - Strict
      - Lax
      - None
    Scope:
      type: string
      enum:
      - window
      - app
    ScreenName:
      anyOf:
      - type: integer
        format: uint32
        minimum: 0
      - type: string
    ScreensAction:
      description: Lists the monitors.
      type: object
      properties:
        action:
          type: string
          const: screens
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ScreenshotAction:
      description: Takes a picture, whose pixels later actions can point at.
      type: object
      properties:
        action:
          type: string
          const: screenshot
        scale:
          type:
          - number
          - 'null'
          format: double
          description: 0.75 on the desktop and 1 on chromium; above 1 enlarges.
          minimum: 0.01
          maximum: 16
        maxWidth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Lowers the scale until the picture is no wider than this.
        region:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
        clip:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
          description: Another name for `region`.
        frame:
          type:
          - string
          - 'null'
          description: 'The frame that `region` is in: a picture''s `frame.id`, or `screen`.'
        quality:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 100
          description: Gives a JPEG of this quality in place of a PNG.
        keepFrame:
          type:
          - boolean
          - 'null'
          description: Leaves the session's frame as it is.
        screen:
          anyOf:
          - $ref: '#/components/schemas/ScreenName'
          - type: 'null'
          description: 'Desktop: a screen''s id, rank or name; by default the primary.'
        cursor:
          type:
          - boolean
          - 'null'
          description: 'Desktop: draws the pointer.'
        fullPage:
          type:
          - boolean
          - 'null'
          description: 'Chromium: the whole page, not only the viewport.'
        marks:
          type:
          - boolean
          - 'null'
          description: Draws each control's ref on the picture.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    ScreenshotQuery:
      type: object
      description: A screenshot's options.
      properties:
        scale:
          type:
          - number
          - 'null'
          format: double
          description: 0.75 on the desktop and 1 on chromium; above 1 enlarges.
          minimum: 0.01
          maximum: 16
        maxWidth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Lowers the scale until the picture is no wider than this.
        region:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
        clip:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
          description: Another name for `region`.
        frame:
          type:
          - string
          - 'null'
          description: 'The frame that `region` is in: a picture''s `frame.id`, or `screen`.'
        quality:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 100
          description: Gives a JPEG of this quality in place of a PNG.
        keepFrame:
          type:
          - boolean
          - 'null'
          description: Leaves the session's frame as it is.
        screen:
          anyOf:
          - $ref: '#/components/schemas/ScreenName'
          - type: 'null'
          description: 'Desktop: a screen''s id, rank or name; by default the primary.'
        cursor:
          type:
          - boolean
          - 'null'
          description: 'Desktop: draws the pointer.'
        fullPage:
          type:
          - boolean
          - 'null'
          description: 'Chromium: the whole page, not only the viewport.'
        marks:
          type:
          - boolean
          - 'null'
          description: Draws each control's ref on the picture.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other parameters imply, else `desktop`.
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
    Script:
      type: object
      properties:
        label:
          type: string
        defaults:
          $ref: '#/components/schemas/Defaults'
        steps:
          type: array
          items: true
          description: As in a step file of `deskhand run`.
        variables:
          type: array
          items:
            type: string
          description: The environment variables that stand for values which were never stored.
        skipped:
          type: array
          items:
            $ref: '#/components/schemas/Skipped'
      required:
      - label
      - defaults
      - steps
      - variables
      - skipped
      description: A session as the steps of a test.
    ScrollAction:
      description: Turns the wheel, or scrolls an element into view.
      type: object
      properties:
        action:
          type: string
          const: scroll
        direction:
          anyOf:
          - $ref: '#/components/schemas/Direction'
          - type: 'null'
          description: Without it, the element is scrolled into view.
        amount:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Wheel clicks (3).
          maximum: 1000
        modifiers:
          anyOf:
          - $ref: '#/components/schemas/Modifiers'
          - type: 'null'
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    SecretInfo:
      type: object
      properties:
        name:
          type: string
        kind:
          $ref: '#/components/schemas/SecretKind'
        username:
          type:
          - string
          - 'null'
        origins:
          type: array
          items:
            type: string
        apps:
          type: array
          items:
            type: string
        source:
          $ref: '#/components/schemas/SecretSource'
      required:
      - name
      - kind
      - origins
      - apps
      - source
      description: A secret, without its value.
    SecretKind:
      type: string
      enum:
      - value
      - totp
    SecretList:
      type: object
      properties:
        secrets:
          type: array
          items:
            $ref: '#/components/schemas/SecretInfo'
          description: By name.
      required:
      - secrets
    SecretSource:
      type: string
      enum:
      - admin
      - lease
      - file
      description: Who set it. A lease's ends with the lease, and a file's can't be changed through the API.
    SecretsAction:
      description: Lists the secrets that `fill` and `type` can enter by name.
      type: object
      properties:
        action:
          type: string
          const: secrets
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    SelectCellsAction:
      description: Selects a range of a spreadsheet's cells.
      type: object
      properties:
        action:
          type: string
          const: select_cells
        range:
          type: string
          description: A spreadsheet's cells, such as `A1:C20`.
          minLength: 1
          maxLength: 200
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - range
      additionalProperties: false
      x-feature: machine.drive
    SelectTextAction:
      description: Selects some words in an element, or puts the caret beside them.
      type: object
      properties:
        action:
          type: string
          const: select_text
        text:
          type: string
          description: The words to select. Spacing doesn't count, and case only breaks a tie.
          minLength: 1
          maxLength: 10000
        nth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Which of several occurrences, from 1.
          maximum: 1000000
        caret:
          anyOf:
          - $ref: '#/components/schemas/Side'
          - type: 'null'
          description: Selects nothing, and puts the caret on this side of the text.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - text
      additionalProperties: false
      x-feature: machine.drive
    SequenceAction:
      description: Another name for `batch`.
      type: object
      properties:
        action:
          type: string
          const: sequence
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Action'
          description: Each inherits `target`, `window`, `tab` and `settleMs`.
          minItems: 1
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - steps
      additionalProperties: false
      x-feature: machine.drive
    SessionInfo:
      type: object
      properties:
        id:
          type: string
        token:
          type: string
          description: The name of the token that it belongs to.
        isDefault:
          type: boolean
          description: Whether it is the one that its token has without asking.
          default: false
        label:
          type:
          - string
          - 'null'
        run:
          type:
          - string
          - 'null'
        task:
          type:
          - string
          - 'null'
        metadata:
          type: object
          additionalProperties: true
        defaults:
          $ref: '#/components/schemas/Defaults'
        record:
          type: boolean
        startedAt:
          type: string
          description: RFC 3339, in UTC.
        endedAt:
          type:
          - string
          - 'null'
        outcome:
          type:
          - string
          - 'null'
        score:
          type:
          - number
          - 'null'
          format: double
        lease:
          type:
          - string
          - 'null'
          description: The id of the lease that it ran under.
        infrastructureFailure:
          type:
          - string
          - 'null'
          description: How it lost its desktop, if it did. Its outcome and score then say nothing about the agent.
        importedAt:
          type:
          - string
          - 'null'
        importedFrom:
          type:
          - string
          - 'null'
          description: The id that it had in its export.
        lastStepAt:
          type:
          - string
          - 'null'
        stepCount:
          type: integer
          format: uint64
          minimum: 0
        failureCount:
          type: integer
          format: uint64
          minimum: 0
          description: A batch and its failed step count as one.
        videos:
          type: array
          items:
            $ref: '#/components/schemas/Recording'
          description: One for each run of the service that it was filmed in.
      required:
      - id
      - token
      - metadata
      - defaults
      - record
      - startedAt
      - stepCount
      - failureCount
      - videos
    SessionList:
      type: object
      properties:
        sessions:
          type: array
          items:
            $ref: '#/components/schemas/SessionInfo'
          description: Newest first.
        next:
          type:
          - string
          - 'null'
      required:
      - sessions
    SessionsQuery:
      type: object
      properties:
        limit:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many (100).
          maximum: 1000
        before:
          type:
          - string
          - 'null'
          description: An earlier page's `next`.
        run:
          type:
          - string
          - 'null'
        task:
          type:
          - string
          - 'null'
        outcome:
          type:
          - string
          - 'null'
        text:
          type:
          - string
          - 'null'
          description: A part, in any case, of the id, label, run, task, outcome or metadata, or of a failure's message.
          maxLength: 1000
        empty:
          type:
          - boolean
          - 'null'
          description: False leaves out the default sessions that have no action or command.
    Shape:
      type: string
      enum:
      - toolbar
      - sidebar
      - body
      - footer
      - panel
      - icon
      - box
      - check
      - switch
    Shot:
      type: object
      additionalProperties: false
      properties:
        scale:
          type:
          - number
          - 'null'
          format: double
          description: 0.75 on the desktop and 1 on chromium; above 1 enlarges.
          minimum: 0.01
          maximum: 16
        maxWidth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Lowers the scale until the picture is no wider than this.
        region:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
        clip:
          anyOf:
          - $ref: '#/components/schemas/Region'
          - type: 'null'
          description: Another name for `region`.
        frame:
          type:
          - string
          - 'null'
          description: 'The frame that `region` is in: a picture''s `frame.id`, or `screen`.'
        quality:
          type:
          - integer
          - 'null'
          format: uint8
          minimum: 1
          maximum: 100
          description: Gives a JPEG of this quality in place of a PNG.
        keepFrame:
          type:
          - boolean
          - 'null'
          description: Leaves the session's frame as it is.
        screen:
          anyOf:
          - $ref: '#/components/schemas/ScreenName'
          - type: 'null'
          description: 'Desktop: a screen''s id, rank or name; by default the primary.'
        cursor:
          type:
          - boolean
          - 'null'
          description: 'Desktop: draws the pointer.'
        fullPage:
          type:
          - boolean
          - 'null'
          description: 'Chromium: the whole page, not only the viewport.'
        marks:
          type:
          - boolean
          - 'null'
          description: Draws each control's ref on the picture.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
      description: A screenshot's options.
    Side:
      type: string
      enum:
      - before
      - after
    Size:
      type: object
      properties:
        width:
          type: integer
          format: int32
        height:
          type: integer
          format: int32
      required:
      - width
      - height
    Skipped:
      type: object
      properties:
        step:
          type: string
        action:
          type: string
        reason:
          type: string
      required:
      - step
      - action
      - reason
    Snapshot:
      type: object
      properties:
        name:
          type: string
        bytes:
          type: integer
          format: uint64
          minimum: 0
          description: Of the archive.
        savedAt:
          type: string
        digest:
          type: string
          description: '`sha256:` and the archive''s hash.'
      required:
      - name
      - bytes
      - savedAt
      - digest
    SnapshotList:
      type: object
      properties:
        snapshots:
          type: array
          items:
            $ref: '#/components/schemas/Snapshot'
          description: By name.
      required:
      - snapshots
    SourceLine:
      type: object
      additionalProperties: false
      properties:
        file:
          type: string
          maxLength: 4096
        line:
          type: integer
          format: uint32
          minimum: 0
        code:
          type:
          - string
          - 'null'
      required:
      - file
      - line
      description: The statement of a test that failed.
    State:
      oneOf:
      - type: string
        enum:
        - focused
        - checked
        - mixed
        - pressed
        - selected
        - expanded
        - collapsed
        - disabled
        - readonly
        - required
        - invalid
        - modal
        - password
        - hidden
      - type: string
        const: guessed
        description: Its name is a text next to it, which the application does not give as its label.
      - type: string
        const: offscreen
        description: Scrolled away.
    Status:
      oneOf:
      - type: string
        enum:
        - running
        - ok
        - failed
      - type: string
        const: refused
        description: Turned away, with nothing done.
      - type: string
        const: interrupted
        description: The service died or stopped meanwhile.
    Step:
      type: object
      properties:
        id:
          type: string
        session:
          type: string
        token:
          type: string
          description: The token's name.
        door:
          $ref: '#/components/schemas/Door'
        kind:
          $ref: '#/components/schemas/StepKind'
        action:
          type: string
          description: The action's name, or one such as `exec` or `put_file`.
        startedAt:
          type: string
          description: When it arrived. RFC 3339, in UTC.
        status:
          $ref: '#/components/schemas/Status'
        request:
          description: 'As it was sent. A value that is not stored is `{"withheld": LENGTH}`, with `masked` if only part of it is secret.'
        revision:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
          description: Of the rules by which its request was understood. The first release's steps have none.
        parent:
          type:
          - string
          - 'null'
          description: The id of the batch that it is a step of.
        label:
          type:
          - string
          - 'null'
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
        durationMs:
          type:
          - number
          - 'null'
          format: double
        text:
          type:
          - string
          - 'null'
          description: The reply's text.
        result:
          description: The reply's `structuredContent`, without `nodes` and `steps`. Long texts are cut.
        error:
          anyOf:
          - $ref: '#/components/schemas/Error'
          - type: 'null'
        hits:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hit'
          description: Where it pointed.
        origin:
          anyOf:
          - $ref: '#/components/schemas/Point'
          - type: 'null'
          description: Where the target's top left corner was on the screen.
        window:
          anyOf:
          - $ref: '#/components/schemas/HitWindow'
          - type: 'null'
          description: The window that got the input.
        before:
          type:
          - string
          - 'null'
          description: The name of a picture of the whole screen just before the input.
        after:
          type:
          - string
          - 'null'
        pictures:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The names of the pictures that it returned.
        logs:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/LogEntry'
          description: What pages and applications reported until the next step began, oldest first.
        droppedLogs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How many more there were.
        tree:
          type:
          - string
          - 'null'
          description: The outline of the page or window when it failed, in a recorded session.
        attachment:
          anyOf:
          - $ref: '#/components/schemas/Attachment'
          - type: 'null'
      required:
      - id
      - session
      - token
      - door
      - kind
      - action
      - startedAt
      - status
      - request
      description: An action, a batch's step, a command or a transfer, the refusal of one, or a note.
    StepKind:
      oneOf:
      - type: string
        enum:
        - action
        - command
        - file
      - type: string
        const: browser
        description: Logins and CDP.
      - type: string
        const: person
        description: Control, abort and approvals.
      - type: string
        const: machine
        description: Reset, snapshots and restarts.
      - type: string
        const: thought
        description: A note with a model's reasoning.
      - type: string
        const: failure
        description: A note of a check that failed.
      - type: string
        const: info
        description: Any other note.
    StepList:
      type: object
      properties:
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
          description: Oldest first.
        next:
          type:
          - string
          - 'null'
      required:
      - steps
    StepsQuery:
      type: object
      properties:
        limit:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: How many at most (200). A page of large steps is shorter.
          maximum: 1000
        after:
          type:
          - string
          - 'null'
          description: A step's id, such as an earlier page's `next`.
        failed:
          type:
          - boolean
          - 'null'
          description: Only the steps that failed, were refused or were interrupted.
    Stopped:
      type: object
      properties:
        aborted:
          type: array
          items:
            $ref: '#/components/schemas/Aborted'
          description: The calls that were running or queued, oldest first.
        released:
          type: array
          items:
            type: string
          description: The keys and buttons that earlier calls had left down.
      required:
      - aborted
      - released
    StorageState:
      type: object
      additionalProperties: false
      properties:
        cookies:
          type: array
          items:
            $ref: '#/components/schemas/Cookie'
          default: []
        origins:
          type: array
          items:
            $ref: '#/components/schemas/OriginStorage'
          default: []
        credentials:
          type: array
          items: true
          description: Passkeys, which are not imported.
      description: Logins, in Playwright's format.
    Stored:
      type: object
      properties:
        path:
          type: string
        size:
          type: integer
          format: uint64
          minimum: 0
      required:
      - path
      - size
    StoredItem:
      type: object
      properties:
        name:
          type: string
        value:
          type: string
      required:
      - name
      - value
    Strings:
      anyOf:
      - type: string
      - type: array
        items:
          type: string
        maxItems: 100
      description: One string or several.
    SwitchTabAction:
      description: Brings a tab to the front.
      type: object
      properties:
        action:
          type: string
          const: switch_tab
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    TabInfo:
      type: object
      properties:
        id:
          type: string
        title:
          type: string
        url:
          type: string
        active:
          type: boolean
          description: Whether it is the tab in front.
      required:
      - id
      - title
      - url
      - active
    TabsAction:
      description: Lists the tabs.
      type: object
      properties:
        action:
          type: string
          const: tabs
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    Target:
      type: string
      enum:
      - desktop
      - chromium
    Ticket:
      type: object
      properties:
        ticket:
          type: string
        path:
          type: string
          description: The link, relative to the service's root.
        url:
          type: string
          description: The whole link, by the setting `public_url` or else the request's `Host`.
        expiresAt:
          type: string
      required:
      - ticket
      - path
      - url
      - expiresAt
    TicketQuery:
      type: object
      properties:
        ticket:
          type:
          - string
          - 'null'
          description: In place of a token.
    Timings:
      type: object
      properties:
        totalMs:
          type: number
          format: double
        queueMs:
          type:
          - number
          - 'null'
          format: double
          description: The wait for the input lock.
        settleMs:
          type:
          - number
          - 'null'
          format: double
        captureMs:
          type:
          - number
          - 'null'
          format: double
        journalMs:
          type:
          - number
          - 'null'
          format: double
          description: What writing the journal took.
      required:
      - totalMs
    TokenInfo:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        features:
          type: array
          items:
            $ref: '#/components/schemas/Feature'
        createdAt:
          type: string
        expiresAt:
          type:
          - string
          - 'null'
        leasedBy:
          type:
          - string
          - 'null'
          description: If it is a lease's, the id of the token that took the lease.
        snapshotDigest:
          type:
          - string
          - 'null'
          description: If it is a lease's, the `digest` of the snapshot that the lease began with.
        allowHosts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: If it is a lease's, the hosts that the lease is kept to.
        screen:
          anyOf:
          - $ref: '#/components/schemas/Size'
          - type: 'null'
          description: If it is a lease's, the size that the lease gave the screen.
        agentOf:
          type:
          - string
          - 'null'
          description: If it is a lease's `agentToken`, the id of that lease, with which it ends.
      required:
      - id
      - name
      - features
      - createdAt
    TokenList:
      type: object
      properties:
        tokens:
          type: array
          items:
            $ref: '#/components/schemas/TokenInfo'
          description: Oldest first, without those of the settings.
      required:
      - tokens
    TurnOutcome:
      type: object
      properties:
        ok:
          type: boolean
        completed:
          type: integer
          format: uint
          minimum: 0
          description: How many calls succeeded. Of OpenAI's, each action counts.
        error:
          anyOf:
          - $ref: '#/components/schemas/Error'
          - type: 'null'
          description: What stopped the turn.
      required:
      - ok
      - completed
    TypeAction:
      description: Types text, into an element or whatever has the focus.
      type: object
      properties:
        action:
          type: string
          const: type
        text:
          type:
          - string
          - 'null'
          description: Any Unicode. A newline is Enter and a tab is Tab.
        secretName:
          type:
          - string
          - 'null'
          description: 'In place of `text`: a secret, whose value or one-time code the service enters.'
          minLength: 1
          maxLength: 100
        delayMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The pause between characters.
          maximum: 10000
        secret:
          type:
          - boolean
          - 'null'
          description: Keeps the text out of the journal, and masks it in later steps.
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        delivery:
          anyOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
          description: On the desktop, `background` leaves the pointer, the focus and the stacking as they were.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.drive
    Until:
      type: object
      additionalProperties: false
      description: What to wait for. If it names several things, the first that holds ends the wait.
      properties:
        role:
          type:
          - string
          - 'null'
          description: ARIA's word, or AT-SPI's.
          minLength: 1
          maxLength: 100
        name:
          type:
          - string
          - 'null'
          description: The whole name. Case, spacing and a trailing ellipsis or colon don't count.
          maxLength: 10000
        text:
          type:
          - string
          - 'null'
          description: Anywhere in the name, value or hint, or with `role` anywhere inside. The innermost such element counts.
          minLength: 1
          maxLength: 10000
        states:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/WantedState'
          maxItems: 20
        nth:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 1
          description: Which of several matches, from 1, in reading order.
          maximum: 1000000
        asRecorded:
          type:
          - boolean
          - 'null'
          description: 'Ranks and counts matches as a recorded step does: those in view first, and a part of a text like a whole.'
        within:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
        ocr:
          type:
          - boolean
          - 'null'
          description: Finds `text` or `name` in the pixels, by OCR, and not in the tree.
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, in place of the other fields.
        value:
          anyOf:
          - $ref: '#/components/schemas/FillValue'
          - type: 'null'
          description: The element's whole value.
        count:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
          description: How many elements must match.
        title:
          type:
          - string
          - 'null'
          description: Part of a window's title, or of the page's.
          minLength: 1
          maxLength: 10000
        url:
          type:
          - string
          - 'null'
          description: Part of the page's address.
          minLength: 1
          maxLength: 10000
        holder:
          anyOf:
          - $ref: '#/components/schemas/Holder'
          - type: 'null'
          description: Who has the machine. `agent` also waits until this session's call for help has been met.
        approval:
          type:
          - string
          - 'null'
          description: An `approvalId` of this session, which holds once it is answered.
          minLength: 1
          maxLength: 100
        gone:
          type:
          - boolean
          - 'null'
          description: Waits for it to stop holding instead.
    UploadAction:
      description: Gives files to a file input, to the button that opens one, or to a drop zone.
      type: object
      properties:
        action:
          type: string
          const: upload
        paths:
          $ref: '#/components/schemas/Strings'
          description: Files inside the granted folders.
        x:
          type:
          - number
          - 'null'
          format: double
          description: In pixels of the session's last picture of this target, or of `frame`.
        y:
          type:
          - number
          - 'null'
          format: double
        frame:
          type:
          - string
          - 'null'
          description: A picture's `frame.id`, or `screen` for unscaled pixels of the screen or viewport.
        position:
          anyOf:
          - $ref: '#/components/schemas/Position'
          - type: 'null'
          description: A point of the element, in unscaled pixels from its top left corner.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - paths
      additionalProperties: false
      x-feature: machine.drive
    Verdict:
      oneOf:
      - type: string
        enum:
        - changed
        - unchanged
      - type: string
        const: unknown
        description: The tree is empty, or could not be read whole.
    Via:
      oneOf:
      - type: string
        enum:
        - pointer
        - keyboard
        - href
        - a11y
      - type: string
        const: dom
        description: By setting the control's value and firing its events, where a page's control takes no typing.
      description: How the act was delivered.
    VideoFormat:
      type: string
      enum:
      - webm
      - mp4
    VideoFrame:
      type: object
      properties:
        atMs:
          type: integer
          format: uint64
          minimum: 0
        mimeType:
          type: string
        data:
          type: string
          description: Base64.
      required:
      - atMs
      - mimeType
      - data
    WaitAction:
      description: Waits for a time, or until something holds.
      type: object
      properties:
        action:
          type: string
          const: wait
        durationMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait (1,000; 30,000 for a person), at most if there is an `until`.
        until:
          anyOf:
          - $ref: '#/components/schemas/Until'
          - type: 'null'
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    WaitForSelectorAction:
      description: Waits until an element is visible, or is gone.
      type: object
      properties:
        action:
          type: string
          const: wait_for_selector
        gone:
          type:
          - boolean
          - 'null'
          description: Waits until no match is visible instead.
        selector:
          type:
          - string
          - 'null'
          description: CSS, tried in every frame and shadow root. `A >>> B` looks for B inside the frame or shadow root of A.
          minLength: 1
          maxLength: 10000
        ref:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: A row's number, from any earlier read.
        element:
          anyOf:
          - $ref: '#/components/schemas/Locator'
          - type: 'null'
          description: Looked up in the tree at that moment.
        waitMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: How long to wait for the element to be there and ready (3,000).
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    WaitForTextAction:
      description: Waits until some text shows, or is gone.
      type: object
      properties:
        action:
          type: string
          const: wait_for_text
        text:
          type: string
          description: Case and spacing don't matter.
          minLength: 1
          maxLength: 10000
        ocr:
          type:
          - boolean
          - 'null'
          description: Looks for it in the pixels.
        gone:
          type:
          - boolean
          - 'null'
          description: Waits for it to go instead.
        window:
          type:
          - string
          - 'null'
          description: A window's id, or part of its title. Input first brings it to the front.
          minLength: 1
          maxLength: 1000
        tab:
          type:
          - string
          - 'null'
          description: A tab's id; by default the tab in front.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - text
      additionalProperties: false
      x-feature: machine.read
    WaitUntil:
      type: string
      enum:
      - commit
      - domcontentloaded
      - load
      - networkidle
    WantedState:
      anyOf:
      - $ref: '#/components/schemas/State'
      - $ref: '#/components/schemas/Opposite'
    WasReset:
      type: object
      properties:
        ok:
          type: boolean
        snapshot:
          type:
          - string
          - 'null'
        durationMs:
          type: integer
          format: uint64
          minimum: 0
      required:
      - ok
      - durationMs
    Window:
      type: object
      properties:
        id:
          type: string
        title:
          type: string
        app:
          type: string
          description: The window class.
        pid:
          type:
          - integer
          - 'null'
          format: uint32
          minimum: 0
        bounds:
          $ref: '#/components/schemas/Rect'
          description: With the title bar and border, in screen pixels.
        screen:
          type: string
          description: The id of the screen with most of the window.
        focused:
          type: boolean
        minimized:
          type: boolean
        maximized:
          type: boolean
      required:
      - id
      - title
      - app
      - bounds
      - screen
      - focused
      - minimized
      - maximized
    WindowsAction:
      description: Lists the windows, front first.
      type: object
      properties:
        action:
          type: string
          const: windows
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      additionalProperties: false
      x-feature: machine.read
    WriteClipboardAction:
      description: Puts text on the clipboard.
      type: object
      properties:
        action:
          type: string
          const: write_clipboard
        text:
          type: string
        secret:
          type:
          - boolean
          - 'null'
          description: Keeps the text out of the journal, and masks it in later steps.
        settleMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 0
          description: The longest wait for the application to take the input and be still (300). 0 skips this and `after`.
        capture:
          anyOf:
          - $ref: '#/components/schemas/Capture'
          - type: 'null'
          description: 'Adds the settled picture: `true`, or a screenshot''s options.'
        verify:
          type:
          - boolean
          - 'null'
          description: Compares the tree before and after, and returns `verdict` with the changed rows.
        captcha:
          type:
          - boolean
          - 'null'
          description: Does nothing but call for a person, to solve a human check that you see.
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: By default what the other fields imply, else the session's default, else `chromium`.
        uri:
          type:
          - string
          - 'null'
          description: The machine, as `NAME://`.
        label:
          type:
          - string
          - 'null'
          description: Free text about this call.
          maxLength: 1000
        timeoutMs:
          type:
          - integer
          - 'null'
          format: uint64
          minimum: 1
          description: Bounds the call once it starts. By default 10 s (30 s to load a page) plus what the action needs.
      required:
      - action
      - text
      additionalProperties: false
      x-feature: machine.drive
    WriteFile:
      type: object
      additionalProperties: false
      properties:
        path:
          type: string
          maxLength: 4096
        content:
          type: string
        base64:
          type:
          - boolean
          - 'null'
          description: Whether content is base64.
        uri:
          type:
          - string
          - 'null'
      required:
      - path
      - content
