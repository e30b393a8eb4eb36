version: v2
modules:
  - path: proto
lint:
  use: [STANDARD]
  except:
    # Calls answer with the resource itself, and several name a session and nothing else.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
