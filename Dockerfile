FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/geostore && /opt/geostore/bin/pip install --no-cache-dir /source

FROM python:3.13-slim
COPY --from=build /opt/geostore /opt/geostore
ENV PATH=/opt/geostore/bin:$PATH \
    GEOSTORE_HOME=/var/lib/geostore/home \
    GEOSTORE_CACHE=/var/lib/geostore/cache
# Open to any user id, so that `docker compose run --user` can write files that belong to the caller.
RUN useradd --uid 1000 --create-home geostore && install -d -m 1777 /var/lib/geostore /data
USER geostore
WORKDIR /data
ENTRYPOINT ["geostore"]
CMD ["worker"]
