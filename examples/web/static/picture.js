// The user's own picture on the tiles. It is cut to size here, and is never sent anywhere.
import { keep, kept } from "./storage.js";

const PIXELS = 1024;

/** The address of a square from the middle of the image. */
async function cropped(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" });
  const scale = PIXELS / Math.min(image.width, image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  pen.fillRect(0, 0, PIXELS, PIXELS);
  pen.drawImage(image, (PIXELS - width) / 2, (PIXELS - height) / 2, width, height);
  keep("picture", canvas.toDataURL("image/jpeg"));
  return URL.createObjectURL(await new Promise((done) => canvas.toBlob(done, "image/jpeg")));
}

export async function openPicture(file) {
  const address = URL.createObjectURL(file);
  try {
    return await cropped(address);
  } catch {
    throw new Error(`${file.name} is not a picture that this browser can read.`);
  } finally {
    URL.revokeObjectURL(address);
  }
}

export const keptPicture = async () => kept("picture") && cropped(kept("picture"));

export function forgetPicture(address) {
  URL.revokeObjectURL(address);
  keep("picture", null);
}
