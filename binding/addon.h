// Each file of the binding exports one part. src/engine/addon.ts gives their types.
#pragma once

#include <napi.h>

namespace pinna::binding {

void exportFeatures(Napi::Object exports);
void exportPatterns(Napi::Object exports);
void exportCodec(Napi::Object exports);
void exportDirection(Napi::Object exports);
void exportListener(Napi::Object exports);
void exportMtrnn(Napi::Object exports);
void exportRbm(Napi::Object exports);
void exportExcerptEncoder(Napi::Object exports);
void exportMatrix(Napi::Object exports);
void exportNetworkTraining(Napi::Object exports);
void exportScenes(Napi::Object exports);
void exportStreamEncoder(Napi::Object exports);
void exportDistillation(Napi::Object exports);
void exportSynth(Napi::Object exports);
void exportNetwork(Napi::Object exports);

}  // namespace pinna::binding
