# The price tracker. docs/fleet.md says how to run it.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/scrapewatch \
    && /opt/scrapewatch/bin/pip install --no-cache-dir --constraint constraints.txt ".[tracker]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/scrapewatch /opt/scrapewatch
RUN useradd --uid 10001 --no-create-home scrapewatch \
    && install -d -o scrapewatch /project/data
ENV PATH="/opt/scrapewatch/bin:$PATH" PYTHONUNBUFFERED=1
USER 10001
WORKDIR /project
EXPOSE 8080
ENTRYPOINT ["scrapewatch", "tracker"]
CMD ["serve", "--host", "0.0.0.0"]
