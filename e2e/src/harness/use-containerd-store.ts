import { requiredSetting } from '@sessionboxer/testing';

process.env.DOCKER_HOST = requiredSetting('SESSIONBOXER_TEST_CONTAINERD_HOST');
