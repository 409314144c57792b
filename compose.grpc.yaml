# Adds Triton's gRPC port, which has no authentication:
#   docker compose -f compose.yaml -f compose.grpc.yaml --profile cpu up
services:
  triton-cpu: &published
    ports: ["${BONEMARK_GRPC_BIND:-127.0.0.1}:8001:8001"]
  triton-gpu: *published
