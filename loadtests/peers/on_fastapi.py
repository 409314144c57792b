from fastapi import FastAPI, UploadFile

from loadtests.peers.model import Model, decode

app, model = FastAPI(), Model()


@app.post("/v1/classify")
async def classify(file: UploadFile) -> dict[str, list[float]]:
    # On the event loop: with a worker for each core, a thread pool would only add switching.
    return model([decode(await file.read())])[0]
