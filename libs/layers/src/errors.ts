/** The caller falls back to `docker commit`, and shows the message. */
export class FastPathUnavailable extends Error {
  override readonly name = 'FastPathUnavailable';
}

/** Docker has lost part of the image that the box came from. Only a rebuild mends that. */
export class ImageContentMissing extends Error {
  override readonly name = 'ImageContentMissing';

  constructor(readonly digest: string) {
    super(`The Sandbox's image is missing ${digest} from Docker's content store.`);
  }
}

/** The helper's process has gone, for instance because another replica removed its container. */
export class HelperLost extends Error {
  override readonly name = 'HelperLost';

  constructor(options?: ErrorOptions) {
    super('The snapshot helper on the Docker host stopped. Try again.', options);
  }
}

export class BoxChanged extends Error {
  override readonly name = 'BoxChanged';

  constructor() {
    super('The box was started or stopped during the snapshot. Try again.');
  }
}

/** Some images may have been replaced already, so the restack has to be repeated. */
export class RestackUnfinished extends Error {
  override readonly name = 'RestackUnfinished';

  constructor(options?: ErrorOptions) {
    super('A merge of layers was cut off while it replaced the images.', options);
  }
}

export class ImagesChanged extends Error {
  override readonly name = 'ImagesChanged';

  constructor() {
    super('The layers were merged while they were being compared. Try again.');
  }
}
